"""Parsing many files into a folder, here or on a Dask cluster, resumably."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from csdg_allennlp.apps.commands.options import log, progress
from csdg_allennlp.errors import InputError
from csdg_allennlp.formats.outputs import open_binary_output, remove_partials
from csdg_allennlp.formats.readers import Record
from csdg_allennlp.jobs.job import Job
from csdg_allennlp.jobs.receipts import Receipts, file_digest, is_pipe
from csdg_allennlp.jobs.writing import Piece

if TYPE_CHECKING:
    from csdg_allennlp.jobs.cluster import Cluster

_MOST_MESSAGES = 1000
# A smaller file is never worth spreading over a cluster.
_LARGE_BYTES = 300_000

Outcome = dict[str, Any]


@dataclass(frozen=True)
class Shard:
    """One input file, and where its output goes."""

    source: str
    # As the user gave it, for messages and for the sentences' origin.
    name: str
    target: Path
    receipts: Receipts

    def run(
        self, job: Job, parse: Callable[[Iterable[Record]], Iterable[Piece]] | None = None
    ) -> Outcome:
        messages: list[str] = []

        def report(message: str) -> None:
            if len(messages) < _MOST_MESSAGES:
                messages.append(message)

        if parse is None:
            job.recipe.shared_parser()  # a bad model ends the run, where a bad file does not
        try:
            # A pipe can be read only once, so it is never found finished.
            content = file_digest(self.source)
            made_from, receipt = [content, job.digest], self.receipts.read(self.source)
            is_same = content and receipt.get("made_from") == made_from
            if is_same and receipt.get("output") == file_digest(self.target):
                return receipt | {"skipped": True}
            pieces = (parse or job.pieces)(job.input.file_records(self.source, self.name))
            with open_binary_output(self.target) as file:
                errors = job.output.write(pieces, file, report)
            receipt = {"made_from": made_from, "output": file_digest(self.target)}
            receipt |= {"errors": errors, "messages": messages}
            self.receipts.write(self.source, self.target, receipt)
        except InputError as error:
            return {"errors": 1, "messages": messages or [str(error)]}
        return receipt


def parse_to_folder(files: Sequence[str], folder: Path, job: Job, cluster: "Cluster | None") -> int:
    """Return how many records were bad. Workers must see the same paths."""
    receipts = Receipts(folder.resolve(), job.output.suffix)
    names = {os.path.abspath(name): name for name in files}
    targets = receipts.plan(list(names))
    shards = [Shard(source, names[source], target, receipts) for source, target in targets.items()]
    outcomes = _spread(shards, job, cluster) if cluster else (shard.run(job) for shard in shards)
    errors = skipped = 0
    for outcome in progress(outcomes, "files"):
        errors += outcome["errors"]
        skipped += "skipped" in outcome
        for message in outcome["messages"]:
            log(message)
    remove_partials([*targets.values(), *map(receipts.path_of, targets)])
    if skipped:
        log(f"{skipped:,} of {len(shards):,} files were finished already")
    return errors


def _spread(shards: Sequence[Shard], job: Job, cluster: "Cluster") -> Iterator[Outcome]:
    """A file is one task, unless it is so large a share that other workers would wait for it."""
    sizes = [os.path.getsize(one.source) if os.path.isfile(one.source) else 0 for one in shards]
    most = max(_LARGE_BYTES, sum(sizes) / (2 * cluster.threads()))
    large = {
        one for one, size in zip(shards, sizes, strict=True) if size > most or is_pipe(one.source)
    }
    outcomes = cluster.map(Shard.run, [shard for shard in shards if shard not in large])
    for shard in (shard for shard in shards if shard in large):
        parts = cluster.parts_for(shard.target)
        outcome = shard.run(job, parts.pieces)
        if "output" in outcome:
            parts.remove()
        yield outcome
    yield from outcomes
