"""Where the words and arcs of a diagram go. Lengths are in pixels."""

import itertools
import unicodedata
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

MARGIN, PORT_GAP, _WORD_GAP = 12, 8, 14


class Route(NamedTuple):
    """An arc leaves its head at `start`, runs along `level`, and enters its dependent at `end`."""

    start: float
    end: float
    level: int


@cache
def _character_width(character: str) -> float:
    """A width in ems that is enough for a wide sans-serif font such as DejaVu."""
    if unicodedata.east_asian_width(character) in "WFA" or character in "MWmw@%":
        return 1
    return 0.78 if character.isupper() or character in "#&+<=>" else 0.64


def text_width(text: str, size: float) -> float:
    """A width that the text fits in, at this font size."""
    return size * sum(map(_character_width, text))


def lay_out(
    word_widths: Sequence[float], arcs: Sequence[tuple[int, int]], label_widths: Sequence[float]
) -> tuple[list[float], list[Route], float]:
    """The words' centres, a route for each (head, dependent) arc, and the total width."""
    levels = _levels(arcs, len(word_widths))
    # Each end of an arc gets a port of its own. Higher arcs take the inner ones, so that
    # arcs which share a word do not cross there.
    ports: list[list[tuple[float, int, bool]]] = [[] for _ in word_widths]
    for index, ((head, dependent), level) in enumerate(zip(arcs, levels, strict=True)):
        side = 0 if head == 0 else 1 if head > dependent else -1
        ports[dependent - 1].append((side / level, index, False))
        if head:
            ports[head - 1].append(((-side if head != dependent else 1) / level, index, True))
    fans = [PORT_GAP * max(len(own) - 1, 0) for own in ports]
    widths = [max(pair) for pair in zip(word_widths, fans, strict=True)]
    needs = [0.0] * len(widths)  # between a word and the next, for the label of a short arc
    for (head, dependent), label in zip(arcs, label_widths, strict=True):
        if not head:  # the label stands over the word's port, which may be at the edge
            widths[dependent - 1] = max(widths[dependent - 1], label + fans[dependent - 1])
        elif abs(head - dependent) == 1:
            left = min(head, dependent) - 1
            needs[left] = max(needs[left], label + 16 + (fans[left] + fans[left + 1]) / 2)
    steps = [
        max((first + second) / 2 + _WORD_GAP, need)
        for (first, second), need in zip(itertools.pairwise(widths), needs, strict=False)
    ]
    centres = list(itertools.accumulate(steps, initial=2 * MARGIN + widths[0] / 2))
    at = {
        (index, is_start): centre - fan / 2 + PORT_GAP * rank
        for centre, fan, own in zip(centres, fans, ports, strict=True)
        for rank, (_, index, is_start) in enumerate(sorted(own))
    }
    routes = [
        Route(at.get((index, True), at[index, False]), at[index, False], level)
        for index, level in enumerate(levels)
    ]
    return centres, routes, centres[-1] + widths[-1] / 2 + 2 * MARGIN


def _levels(arcs: Sequence[tuple[int, int]], words: int) -> list[int]:
    """Each arc runs above the shorter ones that it overlaps. Root arcs come from above all."""
    skyline, levels = [0] * (words + 1), [0] * len(arcs)
    for index in sorted(range(len(arcs)), key=lambda i: abs(arcs[i][0] - arcs[i][1])):
        left, right = sorted(arcs[index])
        if left:
            right = max(right, left + 1)
            levels[index] = max(skyline[left:right]) + 1
            skyline[left:right] = [levels[index]] * (right - left)
    top = max(skyline) + 1
    return [level or top for level in levels]
