"""Running a job on a Dask cluster: whole files, or the parts of a large one."""

import hashlib
import json
import pickle
import shutil
import zlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from csdg_allennlp.apps.commands.options import log
from csdg_allennlp.errors import InputError, require_extra
from csdg_allennlp.formats.outputs import open_binary_output
from csdg_allennlp.formats.readers import Record
from csdg_allennlp.jobs.job import Job
from csdg_allennlp.jobs.writing import Piece
from csdg_allennlp.pipeline.parser import read_ahead

_PATIENCE_SECONDS = 1


@contextmanager
def connect(scheduler: str, job: Job) -> Iterator["Cluster"]:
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
    def __init__(self, client: Any, job: Job) -> None:
        self._client, self.job = client, job
        # A task of its own, so that a large dictionary travels once to each worker.
        self._shared = client.submit(partial(_for_workers, job, job.digest))
        self._had_workers = True

    def threads(self) -> int:
        return max(sum(self._client.nthreads().values()), 1)

    def submit(self, task: Callable[[Any, Job], Any], item: Any) -> Any:
        return self._client.submit(partial(task, item), self._shared, pure=False)

    def result(self, future: Any) -> Any:
        while True:
            with suppress(TimeoutError):
                return future.result(_PATIENCE_SECONDS)
            has_workers = bool(self._client.nthreads())
            if self._had_workers and not has_workers:
                address = self._client.scheduler.address
                log(f"waiting: the cluster has no workers; start one with `dask worker {address}`")
            self._had_workers = has_workers

    def map(self, task: Callable[[Any, Job], Any], items: Sequence[Any]) -> Iterator[Any]:
        """Start all now."""
        return map(self.result, [self.submit(task, item) for item in items])

    def parts_for(self, target: Path | None) -> "Parts":
        """Parts are kept beside `target` until it is whole. Without one they are not kept."""
        name = target and hashlib.sha256(bytes(target.resolve())).hexdigest()[:16]
        return Parts(self, target and target.with_name(f".csdg-parts-{name}"))


def _parse_part(part: bytes, job: Job) -> bytes:
    first, records = pickle.loads(part)
    return zlib.compress(json.dumps(list(job.pieces(records, first))).encode(), 1)


@dataclass
class Parts:
    """A part is what a single process reads ahead, so its batches and its results are the same."""

    cluster: Cluster
    folder: Path | None

    def pieces(self, records: Iterable[Record]) -> Iterator[Piece]:
        waiting: deque[tuple[Path | None, Any]] = deque()
        first = 1
        for chunk in read_ahead(records):
            part = pickle.dumps((first, list(chunk)))
            first += len(chunk)
            key = hashlib.sha256(self.cluster.job.digest.encode() + part).hexdigest()
            path = self.folder and self.folder / key
            waiting.append((path, _kept(path) or self.cluster.submit(_parse_part, part)))
            while len(waiting) > 2 * self.cluster.threads():
                yield from self._finish(*waiting.popleft())
        while waiting:
            yield from self._finish(*waiting.popleft())

    def _finish(self, path: Path | None, result: Any) -> Iterator[Piece]:
        if not isinstance(result, list):
            packed = self.cluster.result(result)
            if path:
                with open_binary_output(path) as file:
                    file.write(packed)
            result = json.loads(zlib.decompress(packed))
        return (Piece(*piece) for piece in result)

    def remove(self) -> None:
        if self.folder:
            shutil.rmtree(self.folder, ignore_errors=True)


def _kept(path: Path | None) -> list[Any] | None:
    try:
        return json.loads(zlib.decompress(path.read_bytes())) if path else None
    except (OSError, zlib.error):
        return None
