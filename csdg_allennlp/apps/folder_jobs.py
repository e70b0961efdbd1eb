"""Parsing many files into a folder, here or on a Dask cluster, resumably."""

import hashlib
import json
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from csdg_allennlp import __version__
from csdg_allennlp.apps.commands.options import log, progress
from csdg_allennlp.apps.receipts import Receipts, file_digest
from csdg_allennlp.apps.writing import write_parsed
from csdg_allennlp.errors import InputError
from csdg_allennlp.graphs.files import read_lines
from csdg_allennlp.graphs.outputs import open_output, remove_partials
from csdg_allennlp.graphs.writers import WRITERS
from csdg_allennlp.loading import Recipe
from csdg_allennlp.pipeline.inputs import input_records
from csdg_allennlp.runtime.bundle import DEFAULT_MODEL

_MOST_MESSAGES = 1000

Outcome = dict[str, Any]


@dataclass(frozen=True)
class Formats:
    kind: str | None
    output: str
    encoding: str | None


@dataclass(frozen=True)
class Shard:
    """One input file, and where its output goes."""

    source: str
    target: Path
    receipts: Receipts
    formats: Formats
    # Of the model, the dictionary and the formats.
    settings_digest: str

    def run(self, recipe: Recipe) -> Outcome:
        parser = recipe.shared_parser()
        messages: list[str] = []

        def report(message: str) -> None:
            if len(messages) < _MOST_MESSAGES:
                messages.append(message)

        try:
            # A pipe can be read only once, so it is never found finished.
            content = file_digest(self.source)
            made_from = [content, self.settings_digest]
            receipt = self.receipts.read(self.source)
            is_same = content and receipt.get("made_from") == made_from
            if is_same and receipt.get("output") == file_digest(self.target):
                return receipt | {"skipped": True}
            kind, output, encoding = self.formats.kind, self.formats.output, self.formats.encoding
            parsed = parser.parse_records(input_records(read_lines(self.source, encoding), kind))
            with open_output(self.target) as stream:
                errors = write_parsed(parsed, stream, WRITERS[output], report)
            receipt = {"made_from": made_from, "output": file_digest(self.target)}
            receipt |= {"errors": errors, "messages": messages}
            self.receipts.write(self.source, self.target, receipt)
        except InputError as error:  # one file does not stop the others
            return {"errors": 1, "messages": [str(error)]}
        return receipt


def parse_to_folder(
    files: Sequence[str], folder: Path, formats: Formats, recipe: Recipe, scheduler: str | None
) -> int:
    """Return how many records were bad. Workers must see the same paths."""
    recipe, receipts = recipe.anywhere(), Receipts(folder.resolve(), formats.output)
    model, dictionary = file_digest(recipe.path or DEFAULT_MODEL), recipe.dictionary
    settings = [__version__, repr(formats), model, dictionary.words, dictionary.forced]
    digest = hashlib.sha256(json.dumps(settings).encode()).hexdigest()
    targets = receipts.plan(list(dict.fromkeys(map(os.path.abspath, files))))
    shards = [
        Shard(source, target, receipts, formats, digest) for source, target in targets.items()
    ]
    outcomes: Iterator[Outcome] = (shard.run(recipe) for shard in shards)
    if scheduler:
        from csdg_allennlp.apps.cluster import run_on_cluster

        outcomes = run_on_cluster(shards, recipe, scheduler)
    errors = skipped = 0
    for outcome in progress(outcomes, "files"):
        errors += outcome["errors"]
        skipped += "skipped" in outcome
        for message in outcome["messages"]:
            log(message)
    remove_partials(list(targets.values()))
    if skipped:
        log(f"{skipped:,} of {len(shards):,} files were finished already")
    return errors
