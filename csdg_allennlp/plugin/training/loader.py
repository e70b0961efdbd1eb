"""Length-sorted batches under a token budget, from corpora mixed by weight."""

import gc
import itertools
import os
import random
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import torch
from allennlp.data import DataLoader, DatasetReader, Instance, TensorDict, Vocabulary
from allennlp.data.data_loaders import MultiProcessDataLoader, allennlp_collate
from allennlp.nn.util import move_to_device

from csdg_allennlp.errors import InputError
from csdg_allennlp.plugin.dataset_readers.corpus import LOADER_OPTIONS, corpus_files, is_corpus
from csdg_allennlp.plugin.training.distributed import gather
from csdg_allennlp.text.batching import chunks, length_batches

# Lengths are jittered by this share, so that a sentence meets new neighbours each epoch.
_LENGTH_NOISE = 0.1
# A corpus of more bytes is streamed, and sorted and shuffled so many sentences at a time.
_STREAMED_BYTES, _STREAMED_AT_ONCE = 20_000_000, 5000


@contextmanager
def _without_collection() -> Iterator[None]:
    """Python would search a growing corpus for garbage over and over: 40% of the loading time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@dataclass(frozen=True)
class _Batching:
    budget: int
    max_size: int | None
    shuffle: bool
    reuse: bool

    def in_order(self, items: list[Any]) -> list[Any]:
        return random.sample(items, len(items)) if self.shuffle else items


class _Held:
    """Instances in memory. Every pass has the same number of batches."""

    def __init__(self, instances: list[Instance], batching: _Batching) -> None:
        self._instances, self._batching = instances, batching
        self._kept: list[TensorDict] = []

    def instances(self) -> Iterator[Instance]:
        return iter(self._instances)

    @_without_collection()
    def index_with(self, vocab: Vocabulary) -> int:
        """Index the instances, and return the number of batches in a pass."""
        for instance in self._instances:
            instance.index_fields(vocab)
        self._lengths = [
            max(one["tokens"].get_padding_lengths().values()) for one in self._instances
        ]
        plan = length_batches(self._lengths, self._batching.budget, self._batching.max_size)
        self._sizes = [len(batch) for batch in plan]
        return len(plan)

    def batches(self) -> Iterator[TensorDict]:
        if not self._batching.reuse:
            return self._build()
        self._kept = self._kept or list(self._build())
        return iter(self._batching.in_order(self._kept))

    def _build(self) -> Iterator[TensorDict]:
        noise = _LENGTH_NOISE if self._batching.shuffle else 0
        keys = [length * random.uniform(1 - noise, 1 + noise) for length in self._lengths]
        order = iter(sorted(range(len(keys)), key=keys.__getitem__))
        plan = [list(itertools.islice(order, size)) for size in self._sizes]
        for indices in self._batching.in_order(plan):
            yield allennlp_collate([self._instances[index] for index in indices])


@dataclass
class _Streamed:
    """A corpus that is read again on every pass."""

    reader: DatasetReader
    path: Any
    batching: _Batching

    def instances(self) -> Iterator[Instance]:
        for instance in self.reader.read(self.path):
            self.reader.apply_token_indexers(instance)
            yield instance

    def _parts(self) -> Iterator[_Held]:
        return (_Held(part, self.batching) for part in chunks(self.instances(), _STREAMED_AT_ONCE))

    def index_with(self, vocab: Vocabulary) -> int:
        self._vocab = vocab
        return sum(part.index_with(vocab) for part in self._parts())

    def batches(self) -> Iterator[TensorDict]:
        for part in self._parts():
            part.index_with(self._vocab)
            yield from part.batches()


@DataLoader.register("token_batches")
class TokenBatchLoader(DataLoader):
    """Batches of at most `batch_tokens` padded word pieces (or words) and `batch_size` sentences.

    A corpus's `weight` is the passes over it in an epoch. Plain paths form one corpus,
    which is held in memory.
    `reuse_batches` builds the tensors once and shuffles only their order.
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
        self.reader, self.data_path = reader, data_path
        self._batching = _Batching(batch_tokens, batch_size, shuffle, reuse_batches)
        self._device: torch.device | int = -1
        self._corpora: list[_Held | _Streamed] = []
        self._weights = []
        options = {"batch_size": 1, "num_workers": num_workers}
        for path, weight, streamed in _corpora(data_path):
            self._weights.append(weight)
            if streamed:
                self._corpora.append(_Streamed(reader, path, self._batching))
            else:
                with _without_collection():
                    loader = MultiProcessDataLoader(reader, path, **options)
                    self._corpora.append(_Held(list(loader.iter_instances()), self._batching))

    def iter_instances(self) -> Iterator[Instance]:
        return (instance for corpus in self._corpora for instance in corpus.instances())

    def set_target_device(self, device: torch.device) -> None:
        self._device = device

    def index_with(self, vocab: Vocabulary) -> None:
        # The corpus of each batch in an epoch.
        self._turns: list[int] = []
        for index, (corpus, weight) in enumerate(zip(self._corpora, self._weights, strict=True)):
            if batches := corpus.index_with(vocab):
                self._turns += [index] * max(round(batches * weight), 1)
        steps = gather(len(self._turns))
        if not min(steps):
            raise InputError("there are fewer sentences than workers", str(self.data_path))
        self._steps = max(steps)
        self._streams: list[Iterator[TensorDict]] = []

    def __len__(self) -> int:
        return self._steps

    def __iter__(self) -> Iterator[TensorDict]:
        if not self._streams or not self._batching.shuffle:
            # Only then: in training, a part-read pass goes on in the next epoch.
            self._streams = list(map(_endless, self._corpora))
        for turn in self._batching.in_order(self._turns):
            batch = move_to_device(next(self._streams[turn]), self._device)
            yield batch
        for _ in range(self._steps - len(self._turns)):
            yield batch | {"filler": True}


def _endless(corpus: _Held | _Streamed) -> Iterator[TensorDict]:
    while True:
        yield from corpus.batches()


def _corpora(data_path: Any) -> Iterator[tuple[Any, float, bool]]:
    """Each corpus's path as the reader takes it, its weight, and whether it is streamed."""
    is_list = isinstance(data_path, Sequence) and not isinstance(data_path, str)
    entries = data_path if is_list else [data_path]
    if plain := [entry for entry in entries if not is_corpus(entry)]:
        path = plain if is_list else data_path
        yield path, 1, False
    for corpus in filter(is_corpus, entries):
        path = {key: value for key, value in corpus.items() if key not in LOADER_OPTIONS}
        weight = corpus.get("weight", 1)
        if type(weight) not in (int, float) or weight < 0:
            raise InputError(f"a corpus's weight is a number from 0 up, not {weight!r}")
        if weight:
            yield path, weight, corpus.get("stream", _is_large(path))


def _is_large(path: Any) -> bool:
    files = [file.path for file in corpus_files(path)]
    return all(map(os.path.isfile, files)) and sum(map(os.path.getsize, files)) > _STREAMED_BYTES
