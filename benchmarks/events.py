"""Who did what, from raw text: `python -m benchmarks.events DATA [MODEL...]`.

It scores the default model, or the given ones, on the dev files of events/. spaCy's subjects and
objects stand beside them where its model is installed, as `make bench` does.
"""

import json
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from statistics import harmonic_mean
from typing import Any, NamedTuple

import csdg_allennlp
from benchmarks.harness import PEER_FOLDERS, header, row
from benchmarks.peers import SPACY_MODEL
from csdg_allennlp import Sentence
from csdg_allennlp.doc.events import FACT, OBJECTS, SUBJECTS

Span = Sequence[int]
SIDES = {"subject": SUBJECTS, "object": OBJECTS}
MODERN_SCORES = ("whole", "predicates", "slots", "phrases", "negated", "modality")
PARTLY_LABELLED = ("commentary", "finance")
_SPACY_SIDES = dict.fromkeys(("nsubj", "top", "xsubj"), "subject") | dict.fromkeys(
    ("dobj", "ccomp", "attr", "nsubjpass"), "object"
)


class Slot(NamedTuple):
    """A subject or an object that a system found."""

    head: Span
    phrase: Span

    def matches(self, span: Span) -> bool:
        return overlap(self.head, span) or (self.phrase[0] <= span[0] and span[1] <= self.phrase[1])


class Found(NamedTuple):
    """An event that a system found."""

    trigger: Span
    slots: dict[str, list[Slot]]
    negated: bool
    modality: str


Pair = tuple[Found | None, Found | None]  # a gold event and a found one
System = Callable[[Iterable[str]], Iterable[list[Found]]]


def overlap(first: Span, second: Span) -> bool:
    return first[0] < second[1] and second[0] < first[1]


def events_of(sentence: Sentence) -> Iterator[Found]:
    def span(one: Any) -> Span:
        return sentence.offset + one.start, sentence.offset + one.end

    for frame in sentence.frames:
        slots = {
            side: [Slot(span(role.head), span(role)) for role in frame.having(labels)]
            for side, labels in SIDES.items()
        }
        yield Found(span(frame.predicate), slots, frame.negated, frame.modality)


def by_ours(parser: Any, texts: Iterable[str]) -> Iterator[list[Found]]:
    for document in parser.pipe(texts):
        yield [event for sentence in document for event in events_of(sentence)]


def by_spacy(nlp: Any, texts: Iterable[str]) -> Iterator[list[Found]]:
    """Each verb that is no modal, with the subtrees of its subjects and objects."""

    def span(first: Any, last: Any) -> Span:
        return first.idx, last.idx + len(last)

    def event(verb: Any) -> Found:
        slots: dict[str, list[Slot]] = {side: [] for side in SIDES}
        for child in verb.children:
            if side := _SPACY_SIDES.get(child.dep_):
                slots[side].append(
                    Slot(span(child, child), span(child.left_edge, child.right_edge))
                )
        return Found(span(verb, verb), slots, any(c.dep_ == "neg" for c in verb.children), FACT)

    for doc in nlp.pipe(texts):
        yield [event(one) for one in doc if one.pos_ == "VERB" and not one.dep_.startswith("aux")]


def _count(counts: Counter, score: str, side: str, right: int, total: int) -> None:
    """`side` is `gold` or `found`: recall and precision each have their own matches."""
    counts.update({(score, side, "right"): right, (score, side, "all"): total})


def _slot_matches(one: Found, other: Found | None, is_gold: bool) -> int:
    """How many of an event's slots match one on the same side of the other."""
    return sum(
        any(
            theirs.matches(own.phrase) if is_gold else own.matches(theirs.phrase)
            for theirs in other.slots[side]
        )
        for side in (SIDES if other else ())
        for own in one.slots[side]
    )


def _size(event: Found) -> int:
    return sum(map(len, event.slots.values()))


def _as_found(event: dict[str, Any]) -> Found:
    slots = {side: [Slot(tuple(span), tuple(span)) for span in event[side]] for side in SIDES}
    return Found(event["trigger"], slots, event.get("negated", False), event.get("modality", FACT))


def _paired(gold: Sequence[Found], found: Sequence[Found]) -> Iterator[Pair]:
    """Each event with the first free frame at its trigger, if any, and then the frames left."""
    free = list(found)
    for event in gold:
        one = next((one for one in free if overlap(one.trigger, event.trigger)), None)
        if one:
            free.remove(one)
        yield event, one
    yield from ((None, one) for one in free)


def _is_whole(gold: Found | None, found: Found | None) -> bool:
    if not gold or not found or gold.negated != found.negated:
        return False
    has_every_slot = _slot_matches(gold, found, is_gold=True) == _size(gold)
    return has_every_slot and _slot_matches(found, gold, is_gold=False) == _size(found)


def _phrases(event: Found | None) -> set[tuple[str, Span]]:
    return {(side, slot.phrase) for side in (SIDES if event else ()) for slot in event.slots[side]}


def count_modern(events: list[dict[str, Any]], found: Sequence[Found]) -> Counter:
    """For a text whose every event is labelled."""
    counts: Counter = Counter()
    for pair in _paired(list(map(_as_found, events)), found):
        for side, (one, other) in ("gold", pair), ("found", pair[::-1]):
            if one is None:
                continue
            is_modal = one.modality != FACT
            for score, right, total in (
                ("whole", _is_whole(*pair), 1),
                ("predicates", other is not None, 1),
                ("slots", _slot_matches(one, other, side == "gold"), _size(one)),
                ("phrases", len(_phrases(one) & _phrases(other)), _size(one)),
                ("negated", one.negated and bool(other and other.negated), one.negated),
                ("modality", is_modal and bool(other and other.modality == one.modality), is_modal),
            ):
                _count(counts, score, side, right, total)
    return counts


def count_filled_slots(name: str, events: list[dict[str, Any]], found: Sequence[Found]) -> Counter:
    """For a text that has more events, and more slots, than are labelled."""
    counts: Counter = Counter()
    for event in map(_as_found, events):
        _, one = next(_paired([event], found))
        _count(counts, name, "gold", _slot_matches(event, one, is_gold=True), _size(event))
        if one:
            filled = {side: one.slots[side] if event.slots[side] else [] for side in SIDES}
            one = one._replace(slots=filled)
            _count(counts, name, "found", _slot_matches(one, event, is_gold=False), _size(one))
    return counts


def f_scores(counts: Counter) -> dict[str, float]:
    def share(score: str, side: str) -> float:
        return 100 * counts[score, side, "right"] / max(counts[score, side, "all"], 1)

    names = dict.fromkeys(name for name, *_ in counts)
    return {name: harmonic_mean([share(name, "gold"), share(name, "found")]) for name in names}


def scores(data: Path, system: System, corpora: Sequence[str]) -> dict[str, float]:
    counts: Counter = Counter()
    for name in corpora:
        lines = (data / "events" / f"{name}.dev.jsonl").read_text(encoding="utf-8").splitlines()
        records = [json.loads(line) for line in lines]
        count = count_modern if name == "modern" else partial(count_filled_slots, name)
        for record, found in zip(records, system(one["text"] for one in records), strict=True):
            counts.update(count(record["events"], found))
    return f_scores(counts)


def main(data: str, *models: str) -> None:
    systems: dict[str, System] = {
        model or "Default model": partial(by_ours, csdg_allennlp.load(model or None))
        for model in models or [""]
    }
    if all(folder.exists() for folder in PEER_FOLDERS):
        sys.path += map(str, PEER_FOLDERS)
        import spacy

        systems["spaCy"] = partial(by_spacy, spacy.load(SPACY_MODEL))
    header("F1", *MODERN_SCORES, *PARTLY_LABELLED)
    for name, system in systems.items():
        own = scores(Path(data), system, ("modern", *PARTLY_LABELLED))
        row(name, *(f"{own[score]:.1f}" for score in (*MODERN_SCORES, *PARTLY_LABELLED)))


if __name__ == "__main__":
    main(*sys.argv[1:])
