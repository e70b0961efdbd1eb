"""Running a folder job's shards on a Dask cluster."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from csdg_allennlp.apps.commands.options import log
from csdg_allennlp.apps.folder_jobs import Outcome, Shard
from csdg_allennlp.apps.receipts import is_pipe
from csdg_allennlp.errors import InputError, require_extra
from csdg_allennlp.loading import Recipe

_POLL_SECONDS = 0.05


def run_on_cluster(shards: Sequence[Shard], recipe: Recipe, scheduler: str) -> Iterator[Outcome]:
    require_extra("dask", "--scheduler")
    from distributed import Client, KilledWorker, as_completed

    for shard in shards:
        if is_pipe(shard.source):
            raise InputError("a cluster's workers cannot read a pipe", shard.source)
    with Client(scheduler) as client:
        # A worker's task threads fill its cores, so a task takes one unless --threads says more.
        # The recipe is a task of its own, so that a large dictionary travels once to each worker.
        shared = client.submit(partial(replace, recipe, threads=recipe.threads or 1))
        futures = as_completed(client.map(Shard.run, shards, [shared] * len(shards), pure=False))
        had_workers = True
        while not futures.is_empty():
            if futures.has_ready():
                try:
                    yield next(futures).result()
                except KilledWorker:
                    raise InputError("workers keep dying; finished files are kept") from None
                continue
            has_workers = bool(client.nthreads())
            if had_workers and not has_workers:
                log(
                    f"waiting: the cluster has no workers; start one with `dask worker {scheduler}`"
                )
            had_workers = has_workers
            time.sleep(_POLL_SECONDS)
