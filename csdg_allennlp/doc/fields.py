"""A record's other fields, which go with its sentences."""

import itertools
import math
from typing import Any

Fields = dict[str, Any]

# Every sentence and row repeats this many characters of them at most. The rest are written once.
MOST_REPEATED = 2000


def size_of(value: Any) -> int:
    """About how many characters a field's value, or all the fields, take when written."""
    return len(value) if isinstance(value, str) else len(repr(value))


def repeated_fields(fields: Fields | None) -> Fields | None:
    """The fields that every sentence and row of a record carries: all, or else the shortest."""
    sizes = {key: len(key) + size_of(value) for key, value in (fields or {}).items()}
    if not fields or sum(sizes.values()) <= MOST_REPEATED:
        return fields
    shortest_first = sorted(sizes, key=sizes.__getitem__)
    totals = itertools.accumulate(map(sizes.__getitem__, shortest_first))
    kept = {
        key for key, total in zip(shortest_first, totals, strict=True) if total <= MOST_REPEATED
    }
    return {key: value for key, value in fields.items() if key in kept}


def without_nan(value: Any) -> Any:
    """The value with None for each NaN and infinity in it, which JSON cannot hold."""
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, dict):
        return {key: without_nan(inner) for key, inner in value.items()}
    return [without_nan(inner) for inner in value] if isinstance(value, list) else value
