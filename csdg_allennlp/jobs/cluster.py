"""Running a job on a Dask cluster: whole files, or the parts of a large one."""

import hashlib
import itertools
import pickle
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from csdg_allennlp.errors import InputError, require_extra
from csdg_allennlp.formats.format import Record
from csdg_allennlp.jobs.job import Job
from csdg_allennlp.jobs.receipts import Receipts
from csdg_allennlp.jobs.reporting import log
from csdg_allennlp.jobs.writing import Piece
from csdg_allennlp.pipeline.parser import read_ahead

_PATIENCE_SECONDS = 1


@contextmanager
def connect(scheduler: str, job: Job) -> Iterator["Cluster"]:
    """The cluster at a scheduler's address, ready to run the job."""
    require_extra("dask", "--scheduler")
    from distributed import Client, KilledWorker

    with Client(scheduler) as client:
        try:
            yield Cluster(client, job)
        except KilledWorker:
            raise InputError("workers keep dying; what is finished is kept for a rerun") from None


def _for_workers(job: Job, digest: str) -> Job:
    """A worker's task threads fill its cores, so a task takes one unless --threads says more."""
    own = replace(job, recipe=replace(job.recipe, threads=job.recipe.threads or 1))
    own.__dict__["digest"] = digest
    return own


class Cluster:
    """A Dask client whose workers share one job."""

    def __init__(self, client: Any, job: Job) -> None:
        self._client, self.job = client, job
        # A task of its own, so that a large dictionary travels once to each worker.
        self._shared = client.submit(partial(_for_workers, job, job.digest))
        self._had_workers = True

    def threads(self) -> int:
        """How many tasks the workers can run at once."""
        return max(sum(self._client.nthreads().values()), 1)

    def submit(self, task: Callable[[Any, Job], Any], item: Any) -> Any:
        """Start `task(item, job)` on a worker, and return its future."""
        return self._client.submit(partial(task, item), self._shared, pure=False)

    def result(self, future: Any) -> Any:
        """Wait for a future, and tell the user if there are no workers to wait for."""
        while True:
            with suppress(TimeoutError):
                return future.result(_PATIENCE_SECONDS)
            has_workers = bool(self._client.nthreads())
            if self._had_workers and not has_workers:
                address = self._client.scheduler.address
                log(f"waiting: the cluster has no workers; start one with `dask worker {address}`")
            self._had_workers = has_workers

    def map(self, task: Callable[[Any, Job], Any], items: Sequence[Any]) -> Iterator[Any]:
        """Start the task for every item now, and yield the results in order."""
        return map(self.result, [self.submit(task, item) for item in items])

    def parts_for(self, target: Path | None) -> "Parts":
        """Parts are kept beside `target` until it is whole. Without one they are not kept."""
        if target is None:
            return Parts(self, None)
        name = hashlib.sha256(bytes(target.resolve())).hexdigest()[:16]
        return Parts(self, Receipts(target.with_name(f".csdg-parts-{name}"), "part"))


def _parse_part(part: bytes, job: Job) -> list[Piece]:
    first, records = pickle.loads(part)
    return list(job.pieces(records, first))


@dataclass
class Parts:
    """Parses a stream of records on a cluster. A finished part's receipt holds its output.

    A part is what a single process reads ahead, so its batches and its results are the same.
    """

    cluster: Cluster
    receipts: Receipts | None

    def pieces(self, records: Iterable[Record]) -> Iterator[Piece]:
        """The output of each record, in order."""
        waiting: deque[Iterable[Piece]] = deque()
        first = 1
        for chunk in read_ahead(records):
            waiting.append(self._start(f"from {first}", pickle.dumps((first, list(chunk)))))
            first += len(chunk)
            while len(waiting) > 2 * self.cluster.threads():
                yield from waiting.popleft()
        yield from itertools.chain.from_iterable(waiting)

    def _start(self, name: str, part: bytes) -> Iterable[Piece]:
        made_from = [hashlib.sha256(part).hexdigest(), self.cluster.job.digest]
        if self.receipts and (done := self.receipts.finished(name, made_from)):
            return [Piece(*piece) for piece in done["pieces"]]
        return self._awaited(self.cluster.submit(_parse_part, part), name, made_from)

    def _awaited(self, future: Any, name: str, made_from: list[str]) -> Iterator[Piece]:
        pieces = self.cluster.result(future)
        if self.receipts:
            self.receipts.write(name, made_from, {"pieces": pieces})
        yield from pieces

    def remove(self) -> None:
        """Delete the kept parts, once the output is whole."""
        if self.receipts:
            self.receipts.remove()
