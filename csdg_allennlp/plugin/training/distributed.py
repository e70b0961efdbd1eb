"""Meeting the other workers of a distributed run."""

from typing import Any, TypeVar

from allennlp.common.util import is_distributed
from torch import distributed

Value = TypeVar("Value")


def gather(value: Value) -> list[Value]:
    """Every worker's value. All workers must call it at the same point."""
    if not is_distributed():
        return [value]
    values: list[Any] = [None] * distributed.get_world_size()
    distributed.all_gather_object(values, value)
    return values
