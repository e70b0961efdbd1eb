"""How a run resumes: each finished piece of work leaves a receipt of what it was made from."""

import hashlib
import json
import os
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from csdg_allennlp.formats.lines import StrPath, open_input
from csdg_allennlp.formats.outputs import open_output

Receipt = dict[str, Any]


def file_digest(path: StrPath) -> str | None:
    """A hash of a file's content, or None for what is no plain file."""
    if not os.path.isfile(path):
        return None
    with open_input(path) as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@dataclass(frozen=True)
class Receipts:
    """A folder with a JSON file for each piece of work. A damaged one counts as none."""

    folder: Path
    # The output's suffix. A folder may have receipts for several.
    kind: str

    def path_of(self, name: str) -> Path:
        """The file of the receipt for the work of this name."""
        key = hashlib.sha256(os.fsencode(name)).hexdigest()[:32]
        return self.folder / f"{key}.{self.kind}.receipt"

    def finished(self, name: str, made_from: list[str]) -> Receipt | None:
        """The work's receipt, if it has been done from inputs with these digests."""
        receipt = _read(self.path_of(name))
        return receipt if receipt.get("made_from") == made_from else None

    def write(self, name: str, made_from: list[str], results: Receipt) -> None:
        """Record that the work is finished."""
        with open_output(self.path_of(name)) as stream:
            stream.write(json.dumps(results | {"source": name, "made_from": made_from}))

    def of_every_kind(self) -> Iterator[Receipt]:
        """All the receipts in the folder."""
        return map(_read, self.folder.glob("*.receipt"))

    def remove(self) -> None:
        """Delete the folder."""
        shutil.rmtree(self.folder, ignore_errors=True)


def _read(path: Path) -> Receipt:
    try:
        receipt = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return {}
    return receipt if isinstance(receipt, dict) else {}
