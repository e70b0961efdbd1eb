"""The user's own words."""

import hashlib
import itertools
import json
import os
from bisect import bisect_left
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from csdg_allennlp.doc.script import simplified
from csdg_allennlp.errors import InputError
from csdg_allennlp.formats.lines import Line, StrPath, read_lines
from csdg_allennlp.formats.name_lists import MAX_NAME_CHARACTERS, Report, list_rows
from csdg_allennlp.knowledge.matching import longest_matches
from csdg_allennlp.text.segmentation import Span, word_ranges

# Below this logit of a word's start, the model is sure that there is none. A word that even a
# lexicon of this size lacks is suspect, so there it has to be surer.
_SURE, _SURE_AGAINST_A_LEXICON, _LEXICON_WORDS = -3.5, -6.0, 10_000

Lookup = Callable[[str], tuple[bool, bool]]


@dataclass(frozen=True)
class UserDictionary:
    """Words to keep whole, in simplified script, each with its POS tag or None."""

    words: Mapping[str, str | None] = field(default_factory=dict)
    forced: bool = False
    # Those with a frequency, as in a lexicon of the whole language.
    counted: frozenset[str] = frozenset()

    @classmethod
    def of(cls, source: StrPath | Iterable[str], forced: bool = False) -> "UserDictionary":
        """The dictionary of a file, of a file's lines, or of plain words."""
        if isinstance(source, str | os.PathLike):
            return cls._read(read_lines(source), forced)
        entries = list(source)
        if not all(isinstance(entry, str) for entry in entries):
            raise InputError("a dictionary's words are strings")
        if any(entry.endswith("\n") for entry in entries):
            numbered = enumerate((entry.strip("\ufeff\r\n") for entry in entries), 1)
            return cls._read((Line("dictionary", *entry) for entry in numbered), forced)
        if any(len(entry) > MAX_NAME_CHARACTERS for entry in entries):
            raise InputError(f"a dictionary's word has at most {MAX_NAME_CHARACTERS} characters")
        return cls(
            dict.fromkeys(filter(None, (simplified(entry.strip()) for entry in entries))), forced
        )

    @classmethod
    def _read(cls, lines: Iterable[Line], forced: bool) -> "UserDictionary":
        report, words, counted = Report(), {}, set[str]()
        for _, written, label, has_count in list_rows(lines, report):
            words[name := simplified(written)] = label
            (counted.add if has_count else counted.discard)(name)
        report.check()
        return cls(words, forced, frozenset(counted))

    @cached_property
    def digest(self) -> str:
        """A hash of the entries and of how they apply."""
        rows = [(word, tag, word in self.counted) for word, tag in self.words.items()]
        return hashlib.sha256(json.dumps([rows, self.forced]).encode()).hexdigest()

    @cached_property
    def _sorted(self) -> list[str]:
        return sorted(self.words)

    def tag_of(self, form: str) -> str | None:
        """The POS tag that is listed for a word in either script."""
        return self.words.get(simplified(form))

    def lookup(self, text: str) -> tuple[bool, bool]:
        """Whether a word starts with this simplified text, and whether it is one."""
        ordered = self._sorted
        position = bisect_left(ordered, text)
        return position < len(ordered) and ordered[position].startswith(text), text in self.words


class ListedWords:
    """Finds the user's words and names in one text. `logits` say if each unit starts a word."""

    def __init__(
        self,
        text: str,
        units: Sequence[Span],
        logits: Sequence[float],
        dictionary: UserDictionary,
        names: Lookup | None,
    ) -> None:
        self._text, self._units, self._logits = simplified(text), units, logits
        self._written = text
        self._dictionary, self._names = dictionary, names

    def _between(self, first: int, stop: int) -> str:
        return self._text[self._units[first][0] : self._units[stop - 1][1]]

    def _look(self, first: int, stop: int) -> tuple[bool, bool]:
        """Whether an entry starts with these units, and whether they are one to apply."""
        candidate = self._between(first, stop)
        is_prefix, is_word = self._dictionary.lookup(candidate)
        is_word = is_word and not self._is_phrase(candidate, first, stop)
        if not self._names:
            return is_prefix, is_word
        written = self._written[self._units[first][0] : self._units[stop - 1][1]]
        starts_name, is_name = self._names(written)
        return is_prefix or starts_name, is_word or is_name

    def _is_phrase(self, candidate: str, first: int, stop: int) -> bool:
        """A lexicon lists 一个 beside 一 and 个. Between such readings, the model decides."""
        counted = self._dictionary.counted
        if candidate not in counted or self._dictionary.forced:
            return False
        inner = [at for at in range(first + 1, stop) if self._logits[at] > 0]
        parts = itertools.pairwise([first, *inner, stop])
        return bool(inner) and all(self._between(*part) in counted for part in parts)

    def _cuts(self) -> list[bool]:
        """Where a match may start or end: not in a word that is sure, or that is listed itself."""
        if self._dictionary.forced:
            return [True] * (len(self._units) + 1)
        is_lexicon = len(self._dictionary.counted) >= _LEXICON_WORDS
        sure = _SURE_AGAINST_A_LEXICON if is_lexicon else _SURE
        allowed = [logit > sure for logit in self._logits] + [True]
        for first, stop in word_ranges([logit > 0 for logit in self._logits], ()):
            if any(allowed[first + 1 : stop]) and self._look(first, stop)[1]:
                allowed[first + 1 : stop] = [False] * (stop - first - 1)
        return allowed

    def matches(self) -> list[Span]:
        """The leftmost, longest entries that may apply, as ranges of units."""
        allowed = self._cuts()
        # A single character is in many a word, and joins nothing.
        least = 1 if self._dictionary.forced else 2

        def look(first: int, stop: int) -> tuple[bool, bool]:
            is_prefix, is_word = self._look(first, stop) if allowed[first] else (False, False)
            return is_prefix, is_word and allowed[stop] and len(self._between(first, stop)) >= least

        return [(first, stop) for first, stop, _ in longest_matches(len(self._units), look)]
