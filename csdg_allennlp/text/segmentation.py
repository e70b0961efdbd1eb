"""Word boundaries. Text is cut into units that no word splits; a model joins units to words."""

import os
import re
from collections.abc import Iterable, Sequence

import regex

from csdg_allennlp.graphs.files import StrPath, read_lines

Span = tuple[int, int]

# A run of letters and digits of a spaced script, or else one user-perceived character.
# Invisible marks stay with a neighbour.
_UNIT = regex.compile(
    r"\p{Cf}*(?:"
    r"(?:[[\p{L}\p{Nd}]--[\p{Han}\p{Hiragana}\p{Katakana}]][\p{M}\p{Cf}]*)+"
    r"|(?![\s\x1c-\x1f])(?:\p{GCB=Prepend}|\X)\p{Cf}*"
    r")|\p{Cf}+",
    regex.V1,
)
# The same units, several times faster, for text of common characters alone.
_COMMON = "一-鿿，。、；：？！“”‘’（）《》…—"
_UNCOMMON = re.compile(f"[^{_COMMON} -~０-９]")
_EMOJI = regex.compile(r"[\p{Extended_Pictographic}\p{Regional_Indicator}]")
_COMMON_UNIT = re.compile("[0-9A-Za-z０-９]+|[^ ]")


def unit_spans(text: str) -> list[Span]:
    pattern = _UNIT if _UNCOMMON.search(text) else _COMMON_UNIT
    return [match.span() for match in pattern.finditer(text)]


class UserDictionary:
    """Words that are kept whole wherever they occur. The leftmost, longest match wins."""

    def __init__(self, words: Iterable[str] = ()) -> None:
        self.words = frozenset(words)
        self._prefixes = {word[:end] for word in self.words for end in range(1, len(word) + 1)}

    @classmethod
    def of(cls, source: StrPath | Iterable[str]) -> "UserDictionary":
        """From words, or from a file with a word first on each line, as jieba's have."""
        if not isinstance(source, str | os.PathLike):
            return cls(source)
        words = []
        for line in read_lines(source):
            line.check_decoded()
            words += line.text.split()[:1]
        return cls(words)

    def force(self, text: str, units: Sequence[Span], starts: list[bool]) -> None:
        first = 0
        while self.words and first < len(units):
            stop = None
            for last in range(first, len(units)):
                candidate = text[units[first][0] : units[last][1]]
                if candidate not in self._prefixes:
                    break
                if candidate in self.words:
                    stop = last + 1
            if stop:
                starts[first:stop] = [True] + [False] * (stop - first - 1)
                if stop < len(units):
                    starts[stop] = True
            first = stop or first + 1


def isolate_emoji(text: str, units: Sequence[Span], starts: list[bool]) -> None:
    """The training data has no emoji, so a model would glue them to their neighbours."""
    if _UNCOMMON.search(text):
        for index, (start, end) in enumerate(units):
            if _EMOJI.search(text, start, end):
                starts[index : index + 2] = [True] * len(starts[index : index + 2])


def word_ranges(units: Sequence[Span], starts: Sequence[bool]) -> list[Span]:
    """Each word as a range of units. Words never join across a space."""
    firsts = [
        index
        for index, start in enumerate(starts)
        if start or index == 0 or units[index - 1][1] != units[index][0]
    ]
    return list(zip(firsts, [*firsts[1:], len(units)], strict=True))
