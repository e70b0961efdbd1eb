"""The user's own words."""

import os
from bisect import bisect_left
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from csdg_allennlp.errors import InputError
from csdg_allennlp.graphs.files import Line, StrPath, read_lines
from csdg_allennlp.text.name_lists import MAX_NAME_CHARACTERS, Report, list_rows
from csdg_allennlp.text.segmentation import Span, word_ranges

# Below this logit of a word's start, the model is sure that the word goes on.
_SURE = -2.0

Lookup = Callable[[str], tuple[bool, bool]]


@dataclass(frozen=True)
class UserDictionary:
    """Words to keep whole, each with its POS tag or None."""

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

    def lookup(self, text: str) -> tuple[bool, bool]:
        """Whether a word starts with the text, and whether it is one."""
        ordered = self._sorted
        position = bisect_left(ordered, text)
        return position < len(ordered) and ordered[position].startswith(text), text in self.words


def listed_words(
    text: str,
    units: Sequence[Span],
    logits: Sequence[float],
    lookups: Sequence[Lookup],
    forced: bool,
) -> list[Span]:
    """The leftmost, longest matches, as ranges of units. `logits` are of a unit's starting a word.

    Unless `forced`, none cuts a word that the model is sure of, or one that is listed itself.
    """

    def look(first: int, stop: int) -> tuple[bool, bool]:
        candidate = text[units[first][0] : units[stop - 1][1]]
        answers = [lookup(candidate) for lookup in lookups]
        return any(one[0] for one in answers), any(one[1] for one in answers)

    can_cut = [forced or logit > _SURE for logit in logits] + [True]
    for first, stop in () if forced else word_ranges([logit > 0 for logit in logits], ()):
        if any(can_cut[first + 1 : stop]) and look(first, stop)[1]:
            can_cut[first + 1 : stop] = [False] * (stop - first - 1)
    found, first = [], 0
    while first < len(units):
        longest = 0
        for stop in range(first + 1, len(units) + 1 if can_cut[first] else 0):
            is_prefix, is_word = look(first, stop)
            if not is_prefix:
                break
            # A single character is in many a word, and joins nothing.
            if is_word and can_cut[stop] and (forced or units[stop - 1][1] - units[first][0] > 1):
                longest = stop
        if longest:
            found.append((first, longest))
        first = longest or first + 1
    return found


def _read(lines: Iterable[Line]) -> dict[str, str | None]:
    report = Report()
    words = {row.name: row.label for row in list_rows(lines, report)}
    report.check()
    return words
