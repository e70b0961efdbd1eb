"""Where a parse goes wrong: labelled scores by group, and the labels that it confuses."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from csdg_allennlp.doc.sentence import Arc, Sentence, Word
from csdg_allennlp.scoring.metrics import Counts, arcs_by_span, labelled_metrics

BREAKDOWNS = ("label", "length", "distance", "pos")
# The upper ends of the groups, in words.
_LENGTHS, _DISTANCES = (10, 20, 30, 40, 60), (1, 2, 3, 5, 10, 20)
_MOST_CONFUSIONS = 15


@lru_cache(maxsize=4096)
def _range_of(size: int, ends: tuple[int, ...]) -> str:
    index = bisect_left(ends, size)
    low = ends[index - 1] + 1 if index else 1
    if index == len(ends):
        return f"{low}+"
    return str(low) if low == ends[index] else f"{low}-{ends[index]}"


def _groups(word: Word, arc: Arc, length: str) -> tuple[str, ...]:
    """An arc's group in each of `BREAKDOWNS`."""
    distance = _range_of(abs(word.id - arc.head), _DISTANCES) if arc.head else "root"
    return arc.label, length, distance, word.pos or "_"


class Breakdowns:
    """Counts arcs by their groups. Length is the gold sentence's, and POS the gold word's."""

    def __init__(self, punctuation: bool = False) -> None:
        self._punctuation = punctuation
        self._counts: Counter[tuple[tuple[str, ...], str]] = Counter()
        self._confusions: Counter[tuple[str, str]] = Counter()

    def add(self, gold: Sentence, predicted: Sentence) -> None:
        """Count one sentence."""
        expected, found = (arcs_by_span(side, self._punctuation) for side in (gold, predicted))
        length, counts = _range_of(len(gold.words), _LENGTHS), self._counts
        for key, (word, arc) in expected.items():
            counts[_groups(word, arc, length), "correct" if key in found else "missed"] += 1
        tags = {key[0]: word.pos or "_" for key, (word, _) in expected.items()}
        missed = {key[:2]: arc.label for key, (_, arc) in expected.items() if key not in found}
        for key in (key for key in found if key not in expected):
            *groups, own_tag = _groups(*found[key], length)
            counts[(*groups, tags.get(key[0], own_tag)), "wrong"] += 1
            if key[:2] in missed:
                self._confusions[missed[key[:2]], key[2]] += 1

    def rows(self, by: str) -> list[dict[str, Any]]:
        """Each group's counts and scores: sizes in their order, and the rest commonest first."""
        groups: dict[str, Counts] = defaultdict(Counter)
        for (names, outcome), count in self._counts.items():
            own = groups[names[BREAKDOWNS.index(by)]]
            own["L_gold"] += count * (outcome != "wrong")
            own["L_predicted"] += count * (outcome != "missed")
            own["L_correct"] += count * (outcome == "correct")
        order: Sequence[str] = sorted(groups, key=lambda name: (-groups[name]["L_gold"], name))
        if by in ("length", "distance"):
            order = sorted(groups, key=lambda name: int(re.split(r"\D", name)[0] or 0))
        return [
            {by: name, "gold": groups[name]["L_gold"], "predicted": groups[name]["L_predicted"]}
            | labelled_metrics(groups[name])
            for name in order
        ]

    def confusions(self) -> list[dict[str, Any]]:
        """The commonest wrong labels of arcs whose head is right."""
        return [
            {"gold": gold, "predicted": predicted, "count": count}
            for (gold, predicted), count in self._confusions.most_common(_MOST_CONFUSIONS)
        ]


def error_count(gold: Sentence, predicted: Sentence, labels: Sequence[str] = ()) -> int:
    """How many arcs are wrong or missed, of these labels or of any. Punctuation is left out."""
    differing = arcs_by_span(gold, False).keys() ^ arcs_by_span(predicted, False).keys()
    return sum(not labels or label in labels for *_, label in differing)
