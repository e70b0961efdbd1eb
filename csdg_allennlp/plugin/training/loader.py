"""Length-sorted batches under a token budget."""

import itertools
import random
from collections.abc import Iterator
from typing import Any

from allennlp.data import DataLoader, DatasetReader, Instance, TensorDict, Vocabulary
from allennlp.data.data_loaders import MultiProcessDataLoader
from allennlp.nn.util import move_to_device

from csdg_allennlp.errors import InputError
from csdg_allennlp.plugin.training.distributed import gather
from csdg_allennlp.text.batching import length_batches

# Lengths are jittered by this share, so that a sentence meets new neighbours each epoch.
_LENGTH_NOISE = 0.1


@DataLoader.register("token_batches")
class TokenBatchLoader(MultiProcessDataLoader):
    """Batches of at most `batch_tokens` padded word pieces (or words) and `batch_size` sentences.

    `reuse_batches` builds the tensors once and shuffles only their order, for big corpora.
    AllenNLP ends an epoch when any worker runs out, so workers with fewer batches repeat one,
    marked as `filler`.
    """

    def __init__(
        self,
        reader: DatasetReader,
        data_path: Any,
        batch_tokens: int = 1024,
        batch_size: int | None = None,
        shuffle: bool = False,
        reuse_batches: bool = False,
        num_workers: int = 0,
    ) -> None:
        super().__init__(reader, data_path, batch_size=1, shuffle=shuffle, num_workers=num_workers)
        self._budget, self._max_size, self._reuse = batch_tokens, batch_size, reuse_batches
        self._kept: list[TensorDict] = []

    def index_with(self, vocab: Vocabulary) -> None:
        super().index_with(vocab)
        self._all: list[Instance] = list(self.iter_instances())
        self._lengths = [max(one["tokens"].get_padding_lengths().values()) for one in self._all]
        self._sizes = [len(b) for b in length_batches(self._lengths, self._budget, self._max_size)]
        steps = gather(len(self._sizes))
        if not min(steps):
            raise InputError("there are fewer sentences than workers", str(self.data_path))
        self._steps = max(steps)

    def __len__(self) -> int:
        return self._steps

    def __iter__(self) -> Iterator[TensorDict]:
        if self._reuse:
            self._kept = self._kept or list(self._batches())
        for batch in self._in_order(self._kept) if self._reuse else self._batches():
            batch = move_to_device(batch, self.cuda_device or -1)
            yield batch
        for _ in range(self._steps - len(self._sizes)):
            yield batch | {"filler": True}

    def _batches(self) -> Iterator[TensorDict]:
        noise = _LENGTH_NOISE if self.shuffle else 0
        keys = [length * random.uniform(1 - noise, 1 + noise) for length in self._lengths]
        order = iter(sorted(range(len(keys)), key=keys.__getitem__))
        for indices in self._in_order([list(itertools.islice(order, n)) for n in self._sizes]):
            yield self.collate_fn([self._all[index] for index in indices])

    def _in_order(self, batches: list[Any]) -> list[Any]:
        return random.sample(batches, len(batches)) if self.shuffle else batches
