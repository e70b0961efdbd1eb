"""Word boundaries. Text is cut into units that no word splits; a model joins units to words."""

import itertools
import re
from collections.abc import Sequence

import regex

from csdg_allennlp.doc.characters import HAN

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
_COMMON = f"{HAN}，。、；：？！“”‘’（）《》…—"
_UNCOMMON = re.compile(f"[^{_COMMON} -~０-９]")
_NOT_ALONE = re.compile(f"[^{_COMMON}]")
_COMMON_UNIT = re.compile("[0-9A-Za-z０-９]+|[^ ]")


def unit_spans(text: str) -> list[Span]:
    """The characters of each unit of a text."""
    if not _NOT_ALONE.search(text):
        return list(zip(range(len(text)), range(1, len(text) + 1), strict=True))
    pattern = _UNIT if _UNCOMMON.search(text) else _COMMON_UNIT
    return [match.span() for match in pattern.finditer(text)]


def word_ranges(starts: Sequence[bool], whole: Sequence[Span]) -> list[Span]:
    """Each word as a range of units. The ranges in `whole` are words, whatever `starts` says."""
    starts = [*starts, True]
    for first, stop in whole:
        starts[first : stop + 1] = [True, *[False] * (stop - first - 1), True]
    return list(itertools.pairwise(itertools.compress(itertools.count(), starts)))
