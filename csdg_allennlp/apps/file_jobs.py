"""Parsing many files into a folder, here or on a Dask cluster, resumably."""

import hashlib
import json
import os
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TextIO

from csdg_allennlp import Sentence, __version__, load
from csdg_allennlp.apps.commands.options import log, progress
from csdg_allennlp.errors import InputError, require_extra
from csdg_allennlp.graphs.files import open_input, open_output, read_lines, remove_partials
from csdg_allennlp.graphs.readers import Record
from csdg_allennlp.graphs.writers import WRITERS
from csdg_allennlp.pipeline.inputs import input_records
from csdg_allennlp.pipeline.parser import Parser

_RECEIPTS = ".csdg"
_MOST_MESSAGES = 1000

_loading = threading.Lock()
_loaded: dict[str, Parser] = {}


def write_parsed(
    records: Iterable[Record],
    stream: TextIO,
    write: Callable[[Sentence], str],
    report: Callable[[str], None],
) -> int:
    """Write the sentences, report the errors, and return how many errors there were."""
    errors = 0
    for record in records:
        if isinstance(record, InputError):
            errors += 1
            report(str(record))
        else:
            stream.write(write(record))
    return errors


@dataclass(frozen=True)
class Shard:
    """One input file. Its receipt says what its output was made from, and what was left out."""

    source: str
    target: Path
    kind: str | None
    output: str
    encoding: str | None
    model: dict[str, Any]
    # Of the model, the dictionary and the formats.
    settings_digest: str

    def run(self) -> dict[str, Any]:
        receipt_path = self.target.parent / _RECEIPTS / f"{self.target.name}.json"
        messages: list[str] = []

        def report(message: str) -> None:
            if len(messages) < _MOST_MESSAGES:
                messages.append(message)

        made_from = [_digest(self.source), self.settings_digest]
        if self.target.exists() and receipt_path.exists():
            receipt = json.loads(receipt_path.read_bytes())
            if receipt["made_from"] == made_from:
                return receipt | {"skipped": True}
        receipt_path.unlink(missing_ok=True)
        records = input_records(read_lines(self.source, self.encoding), self.kind, self.source)
        parsed = self._parser().parse_records(records)
        try:
            with open_output(self.target) as stream:
                errors = write_parsed(parsed, stream, WRITERS[self.output], report)
        except InputError as error:  # an unreadable file does not stop the others
            return {"errors": 1, "messages": [str(error)]}
        receipt = {"made_from": made_from, "errors": errors, "messages": messages}
        with open_output(receipt_path) as stream:
            json.dump(receipt, stream)
        return receipt

    def _parser(self) -> Parser:
        """Each process loads the model once, and keeps only the latest."""
        key = f"{self.settings_digest} {self.model}"
        with _loading:
            if key not in _loaded:
                _loaded.clear()
                _loaded[key] = load(**self.model)
            return _loaded[key]


def _digest(path: str) -> str:
    with open_input(path) as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def parse_to_folder(
    files: Sequence[str],
    folder: Path,
    kind: str | None,
    output: str,
    encoding: str | None,
    model: dict[str, Any],
    scheduler: str | None,
) -> int:
    """Return how many records were bad. Workers must see the same paths."""
    paths = {key: os.path.abspath(model[key]) for key in ("path", "dictionary") if model[key]}
    settings = [__version__, kind, output, encoding, *map(_digest, paths.values())]
    digest = hashlib.sha256(json.dumps(settings).encode()).hexdigest()
    sources = list(dict.fromkeys(map(os.path.abspath, files)))
    for source in sources:
        open_input(source).close()
    # Outputs mirror the inputs' folders, so that files of one name do not collide.
    common = os.path.commonpath([os.path.dirname(source) for source in sources])
    targets = [folder.resolve() / f"{os.path.relpath(path, common)}.{output}" for path in sources]
    if clash := {Path(source).resolve() for source in sources}.intersection(targets):
        raise InputError("is both an input and an output; use another folder", str(min(clash)))
    shards = [
        Shard(source, target, kind, output, encoding, model | paths, digest)
        for source, target in zip(sources, targets, strict=True)
    ]
    errors = skipped = 0
    receipts = _on_cluster(shards, scheduler) if scheduler else map(Shard.run, shards)
    for receipt in progress(receipts, "files"):
        errors += receipt["errors"]
        skipped += "skipped" in receipt
        for message in receipt["messages"]:
            log(message)
    remove_partials(targets)
    if skipped:
        log(f"{skipped:,} of {len(shards):,} files were finished already")
    return errors


def _on_cluster(shards: Sequence[Shard], scheduler: str) -> Iterator[dict[str, Any]]:
    require_extra("dask", "--scheduler")
    from distributed import Client, KilledWorker, as_completed

    with Client(scheduler) as client:
        # A worker's task threads fill its cores, so a task takes one unless --threads says more.
        futures = client.map(_run_on_worker, shards, pure=False)
        try:
            for future in as_completed(futures):
                yield future.result()
        except KilledWorker:
            raise InputError("workers keep dying; finished files are kept for a rerun") from None


def _run_on_worker(shard: Shard) -> dict[str, Any]:
    shard.model["threads"] = shard.model["threads"] or 1
    return shard.run()
