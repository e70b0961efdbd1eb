"""Keeping what earlier runs wrote from being read, or kept, a second time."""

import os
import zlib
from collections.abc import Container, Sequence
from pathlib import Path

from csdg_allennlp.formats.outputs import is_stream
from csdg_allennlp.jobs.output_folder import OutputFolder, is_whole
from csdg_allennlp.jobs.receipts import file_digest
from csdg_allennlp.jobs.reporting import log


def note_output(out: str, inputs: Sequence[str]) -> None:
    """If the output lies in a folder that was read, leave a receipt that says so."""
    if not os.path.isfile(out) or is_stream(out):
        return
    target = Path(out).resolve()
    for folder in (Path(one).resolve() for one in inputs if os.path.isdir(one)):
        if target.is_relative_to(folder):
            outputs = OutputFolder(target.parent, f"{zlib.crc32(os.fsencode(target.name)):08x}")
            results = {"target": target.name, "errors": 0, "messages": []}
            outputs.receipts.write(outputs.name_of(str(folder)), [], results)


def without_earlier_outputs(files: Sequence[str], inputs: Sequence[str]) -> list[str]:
    """The files of the inputs, less those in their folders that were made from these inputs."""
    folders = [Path(one).resolve() for one in inputs if os.path.isdir(one)]
    if not folders:
        return list(files)
    roots, paths = [Path(one).resolve() for one in inputs], [Path(one).resolve() for one in files]
    parents = {parent for path in paths for parent in path.parents}
    made = {
        parent / receipt["target"]
        for parent in parents
        if any(map(parent.is_relative_to, folders))
        for receipt in filter(is_whole, OutputFolder(parent, "").receipts.of_every_kind())
        if any(map((parent / receipt["source"]).resolve().is_relative_to, roots))
    } - set(roots)
    if skipped := made.intersection(paths):
        log(f"left out {len(skipped):,} files that earlier runs made from these inputs")
    return [name for name, path in zip(files, paths, strict=True) if path not in made]


def remove_moved(outputs: OutputFolder, contents: Container[str]) -> None:
    """Delete the output of each input that is gone, if one with its content has been parsed.

    An output that has been changed since it was written is kept.
    """
    for receipt in filter(is_whole, outputs.receipts.of_every_kind()):
        target, content = outputs.folder / receipt["target"], receipt["made_from"][:1]
        is_gone = not os.path.lexists(outputs.folder / receipt["source"])
        is_moved = is_gone and any(one in contents for one in content)
        is_of_this_format = target.name.endswith(f".{outputs.suffix}")
        if is_moved and is_of_this_format and file_digest(target) == receipt.get("output"):
            target.unlink(missing_ok=True)
            outputs.receipts.path_of(receipt["source"]).unlink(missing_ok=True)
            log(f"removed {target}, as its input has moved")
