"""A record's date, as people and programs write one."""

import re
from contextlib import suppress
from datetime import date
from typing import Any

from csdg_allennlp.errors import InputError

_YEAR_FIRST = re.compile(
    r"\s*([0-9]{4})(?:\s*[-/.年]\s*([0-9]{1,2})\s*[-/.月]\s*([0-9]{1,2})|([0-9]{2})([0-9]{2}))(?![0-9])"
)


def date_of(value: Any, source: str = "") -> date | None:
    """The date that a field starts with, or None for an empty one. Its year must come first."""
    if value is None or not str(value).strip():
        return None
    if match := _YEAR_FIRST.match(str(value)):
        with suppress(ValueError):
            return date(*map(int, filter(None, match.groups())))
    raise InputError(f"{str(value)[:40]!r} is no date with its year first, as 2024-03-05", source)
