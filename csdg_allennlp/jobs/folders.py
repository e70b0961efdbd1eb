"""Parsing many files into a folder, here or on a Dask cluster, resumably."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from csdg_allennlp.errors import InputError
from csdg_allennlp.formats.format import Record
from csdg_allennlp.formats.outputs import open_binary_output, remove_partials
from csdg_allennlp.jobs.earlier_outputs import remove_moved
from csdg_allennlp.jobs.job import Job
from csdg_allennlp.jobs.output_folder import OutputFolder, is_pipe, is_whole
from csdg_allennlp.jobs.receipts import Receipt, file_digest
from csdg_allennlp.jobs.reporting import log, progress
from csdg_allennlp.jobs.writing import Piece

if TYPE_CHECKING:
    from csdg_allennlp.jobs.cluster import Cluster

_MOST_MESSAGES = 1000
# A smaller file is never worth spreading over a cluster.
_LARGE_BYTES = 300_000


@dataclass(frozen=True)
class Shard:
    """One input file, and where its output goes."""

    source: str
    # As the user gave it, for messages and for the sentences' origin.
    name: str
    target: Path
    folder: OutputFolder

    def run(
        self, job: Job, parse: Callable[[Iterable[Record]], Iterable[Piece]] | None = None
    ) -> Receipt:
        """Write the output, unless it is finished already. `parse` replaces the job's own."""
        messages: list[str] = []

        def report(message: str) -> None:
            if len(messages) < _MOST_MESSAGES:
                messages.append(message)

        if parse is None:
            job.recipe.shared_parser()  # a bad model ends the run, where a bad file does not
        receipts, target = self.folder.receipts, self.target.relative_to(self.folder.folder)
        # A pipe's name says nothing of its content, so its receipt goes by its output.
        name = f"pipe to {target}" if is_pipe(self.source) else self.folder.name_of(self.source)
        try:
            content = file_digest(self.source)
            made_from = [content or "", job.digest]
            # A pipe can be read only once, so it is never found finished.
            done = receipts.finished(name, made_from) if content else None
            if done and is_whole(done) and done.get("output") == file_digest(self.target):
                return done | {"skipped": True}
            pieces = (parse or job.pieces)(job.input.file_records(self.source, self.name))
            with open_binary_output(self.target) as file:
                errors = job.output.write(pieces, file, report)
            receipt = {"target": target.as_posix(), "output": file_digest(self.target)}
            results = receipt | {"errors": errors, "messages": messages}
            receipts.write(name, made_from, results)
        except InputError as error:
            return {"errors": 1, "messages": messages or [str(error)]}
        return results | {"made_from": made_from}


def parse_to_folder(files: Sequence[str], folder: Path, job: Job, cluster: "Cluster | None") -> int:
    """Give each file an output in the folder, and return how many records were bad."""
    outputs = OutputFolder(folder.resolve(), job.output.suffix)
    names = {os.path.abspath(name): name for name in files}
    targets = outputs.plan(list(names))
    shards = [Shard(source, names[source], target, outputs) for source, target in targets.items()]
    outcomes = _spread(shards, job, cluster) if cluster else (shard.run(job) for shard in shards)
    errors, skipped, contents = 0, 0, set[str]()
    for outcome in progress(outcomes, "files"):
        errors += outcome["errors"]
        skipped += "skipped" in outcome
        contents.update(filter(None, outcome.get("made_from", [])[:1]))
        for message in outcome["messages"]:
            log(message)
    remove_moved(outputs, contents)
    receipts = (outputs.receipts.path_of(outputs.name_of(source)) for source in targets)
    remove_partials([*targets.values(), *receipts])
    if skipped:
        log(f"{skipped:,} of {len(shards):,} files were finished already")
    return errors


def _spread(shards: Sequence[Shard], job: Job, cluster: "Cluster") -> Iterator[Receipt]:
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
