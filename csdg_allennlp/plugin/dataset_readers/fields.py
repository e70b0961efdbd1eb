"""Fields for tags, for a sentence itself, and for what the heads learn from it."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from allennlp.data import Field, Vocabulary
from allennlp.data.fields import MetadataField

from csdg_allennlp.pipeline.spec import MISSING
from csdg_allennlp.plugin.heads.base import (
    DISPUTED_RULES,
    TASKS,
    Entries,
    Example,
    Head,
    Target,
    in_convention,
)

Counter = dict[str, dict[str, int]]


class TagField(Field[torch.Tensor]):
    """One tag of a padded namespace, which may be missing."""

    __slots__ = ("_id", "_namespace", "_tag")

    def __init__(self, tag: str | None, namespace: str) -> None:
        self._tag, self._namespace, self._id = tag, namespace, MISSING

    def count_vocab_items(self, counter: Counter) -> None:
        if self._tag is not None:
            counter[self._namespace][self._tag] += 1

    def index(self, vocab: Vocabulary) -> None:
        if self._tag is not None:
            self._id = vocab.get_token_index(self._tag, self._namespace)

    def get_padding_lengths(self) -> dict[str, int]:
        return {}

    def as_tensor(self, padding_lengths: dict[str, int]) -> torch.Tensor:
        return torch.tensor([self._id])

    def __len__(self) -> int:
        return 1


@dataclass(slots=True)
class _Table:
    """Entries in columns. Indexing turns the names into one more column of `at`."""

    at: np.ndarray
    names: tuple[str, ...] | None
    probability: np.ndarray
    namespace: str

    @classmethod
    def of(cls, entries: Entries, namespace: str) -> "_Table":
        *where, probability = zip(*entries, strict=True)
        names = where.pop() if namespace else None
        at = np.array(where, np.int32).reshape(len(where), len(entries)).T
        return cls(at, names, np.array(probability, np.float32), namespace)


class TargetsField(Field[Any]):
    """Each head's targets, by kind. A name outside the vocabulary is left out."""

    __slots__ = ("_disputes", "_tables")

    def __init__(self, example: Example, conventions: Mapping[type[Head], str]) -> None:
        self._tables: dict[tuple[str, str], _Table] = {}
        self._disputes: dict[str, int] = {}
        for head, convention in conventions.items():
            if not convention:
                self._disputes |= head.disputes(example)
            for kind, entries in head.targets(example).items():
                own = head.namespaces.get(kind)
                if entries:
                    table = _Table.of(entries, in_convention(convention, own) if own else "")
                    self._tables[in_convention(convention, head.task), kind] = table

    def count_vocab_items(self, counter: Counter) -> None:
        # The vocabulary takes what has a count above zero, so the majority decides.
        for rule, votes in self._disputes.items():
            counter[DISPUTED_RULES][rule] += votes
        for (head, _), table in self._tables.items():
            counter[TASKS][head] += 1
            for name in table.names or ():
                counter[table.namespace][name] += 1

    def index(self, vocab: Vocabulary) -> None:
        for table in self._tables.values():
            if table.names is not None:
                known = vocab.get_token_to_index_vocabulary(table.namespace)
                ids = np.array([known.get(name, MISSING) for name in table.names], np.int32)
                table.at = np.column_stack([table.at, ids])[ids != MISSING]
                table.names, table.probability = None, table.probability[ids != MISSING]

    def get_padding_lengths(self) -> dict[str, int]:
        return {}

    def as_tensor(self, padding_lengths: dict[str, int]) -> Any:
        return self._tables

    def batch_tensors(self, tensor_list: list[Any]) -> dict[str, dict[str, Target]]:
        rows = defaultdict(list)
        for row, tables in enumerate(tensor_list):
            for key, table in tables.items():
                rows[key].append((row, table))
        targets: dict[str, dict[str, Target]] = {}
        for (head, kind), own in rows.items():
            owners = np.repeat([row for row, _ in own], [len(table.at) for _, table in own])
            at = np.column_stack([owners, np.concatenate([table.at for _, table in own])])
            probability = np.concatenate([table.probability for _, table in own])
            target = Target(torch.from_numpy(at).long(), torch.from_numpy(probability))
            targets.setdefault(head, {})[kind] = target
        return targets

    def human_readable_repr(self) -> list[str]:
        return sorted({head for head, _ in self._tables})

    def __len__(self) -> int:
        return len(self._tables)


class JsonField(MetadataField):
    """A sentence or an example."""

    def human_readable_repr(self) -> dict[str, Any]:
        return self.metadata.to_json()

    def __str__(self) -> str:
        return self.human_readable_repr()["text"]
