"""Fields for a sentence's tags and arcs."""

from typing import Any

import torch
from allennlp.data import Field, Vocabulary
from allennlp.data.fields import MetadataField

from csdg_allennlp.pipeline.spec import MISSING

LABELS, ROOT_LABELS = "labels", "root_labels"
UNSEEN = -1

Counter = dict[str, dict[str, int]]


class _RowsField(Field[torch.Tensor]):
    """Rows of ids, padded with zeros."""

    __slots__ = ("_length", "_rows")
    _length: int
    _rows: list[Any]
    _blank: Any = 0

    def __len__(self) -> int:
        return self._length

    def get_padding_lengths(self) -> dict[str, int]:
        return {"rows": max(self._length, 1)}

    def as_tensor(self, padding_lengths: dict[str, int]) -> torch.Tensor:
        return torch.tensor(self._rows + [self._blank] * (padding_lengths["rows"] - self._length))


class TagsField(_RowsField):
    """Like `SequenceLabelField`, but a word may lack its tag."""

    __slots__ = ("_namespace", "_tags")

    def __init__(self, tags: list[str | None], namespace: str) -> None:
        self._tags, self._namespace, self._length = tags, namespace, len(tags)

    def count_vocab_items(self, counter: Counter) -> None:
        for tag in self._tags:
            if tag is not None:
                counter[self._namespace][tag] += 1

    def index(self, vocab: Vocabulary) -> None:
        self._rows = [
            MISSING if tag is None else vocab.get_token_index(tag, self._namespace)
            for tag in self._tags
        ]


class ArcsField(_RowsField):
    """(dependent, head, label) rows. Padding has dependent 0."""

    __slots__ = ("_arcs",)
    _blank = (0, 0, 0)

    def __init__(self, arcs: list[tuple[int, int, str]]) -> None:
        self._arcs, self._length = arcs, len(arcs)

    def count_vocab_items(self, counter: Counter) -> None:
        for _, head, label in self._arcs:
            counter[LABELS][label] += 1
            if head == 0:
                counter[ROOT_LABELS][label] += 1

    def index(self, vocab: Vocabulary) -> None:
        ids = vocab.get_token_to_index_vocabulary(LABELS)
        self._rows = [(word, head, ids.get(label, UNSEEN)) for word, head, label in self._arcs]


class SentenceField(MetadataField):
    def human_readable_repr(self) -> dict[str, Any]:
        return self.metadata.to_json()

    def __str__(self) -> str:
        return self.metadata.text
