"""The user's own words."""

import os
from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from csdg_allennlp.errors import InputError
from csdg_allennlp.graphs.files import Line, StrPath, read_lines
from csdg_allennlp.text.name_lists import MAX_NAME_CHARACTERS, Report, list_rows
from csdg_allennlp.text.segmentation import Span

# Below this logit of a word's start, the model is sure that the word goes on.
_SURE = -1.0


@dataclass(frozen=True)
class UserDictionary:
    """Words to keep whole, each with its POS tag or None. The leftmost, longest match wins.

    Unless it is `forced`, a match that would cut a word which the model is sure of is passed over.
    """

    words: Mapping[str, str | None] = field(default_factory=dict)
    forced: bool = False

    @classmethod
    def of(cls, source: StrPath | Iterable[str], forced: bool = False) -> "UserDictionary":
        """From a file, from its lines, or from plain words."""
        if isinstance(source, str | os.PathLike):
            return cls(_read(read_lines(source)), forced)
        entries = list(source)
        if not all(isinstance(entry, str) for entry in entries):
            raise InputError("a dictionary's words are strings")
        if any(entry.endswith("\n") for entry in entries):
            numbered = enumerate((entry.strip("\ufeff\r\n") for entry in entries), 1)
            return cls(_read(Line("dictionary", *entry) for entry in numbered), forced)
        if any(len(entry) > MAX_NAME_CHARACTERS for entry in entries):
            raise InputError(f"a dictionary's word has at most {MAX_NAME_CHARACTERS} characters")
        return cls(dict.fromkeys(filter(None, map(str.strip, entries))), forced)

    @cached_property
    def _sorted(self) -> list[str]:
        return sorted(self.words)

    def matches(self, text: str, units: Sequence[Span], logits: Sequence[float]) -> list[Span]:
        """Ranges of units. `logits` are those of each unit's starting a word."""
        ordered, found, first = self._sorted, [], 0
        can_cut = [self.forced or logit > _SURE for logit in logits] + [True]
        while ordered and first < len(units):
            stop = position = 0
            for last in range(first, len(units) if can_cut[first] else first):
                candidate = text[units[first][0] : units[last][1]]
                position = bisect_left(ordered, candidate, position)
                if position == len(ordered) or not ordered[position].startswith(candidate):
                    break
                if ordered[position] == candidate and can_cut[last + 1]:
                    stop = last + 1
            if stop:
                found.append((first, stop))
            first = stop or first + 1
        return found


def _read(lines: Iterable[Line]) -> dict[str, str | None]:
    report = Report()
    words = {row.name: row.label for row in list_rows(lines, report)}
    report.check()
    return words
