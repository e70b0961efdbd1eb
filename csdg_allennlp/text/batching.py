"""Grouping sequences of like length."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

import numpy as np

Item = TypeVar("Item")


def length_batches(
    lengths: Sequence[int], budget: int, max_size: int | None = None, padding: bool = True
) -> list[list[int]]:
    """Indices, shortest first, in batches whose padded size stays within the budget.

    Without `padding`, a batch has only one length.
    """
    batches: list[list[int]] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        batch = batches[-1] if batches else []
        if (
            batch
            and (len(batch) + 1) * lengths[index] <= budget
            and len(batch) != max_size
            and (padding or lengths[index] == lengths[batch[0]])
        ):
            batch.append(index)
        else:
            batches.append([index])
    return batches


def pad(rows: Sequence[Sequence[int]], width: int = 0) -> np.ndarray:
    """The rows as one array, filled with zeros to `width` or to the longest."""
    padded = np.zeros((len(rows), width or max(map(len, rows))), np.int64)
    for index, row in enumerate(rows):
        padded[index, : len(row)] = row
    return padded


def pad_with_mask(rows: Sequence[Sequence[int]]) -> tuple[np.ndarray, np.ndarray]:
    """The rows as one padded array, and which of its cells are no padding."""
    padded = pad(rows)
    return padded, np.arange(padded.shape[1]) < np.array([len(row) for row in rows])[:, None]


def chunks(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    """The items in lists of `size`. The last may be shorter."""
    iterator = iter(items)
    while chunk := list(itertools.islice(iterator, size)):
        yield chunk
