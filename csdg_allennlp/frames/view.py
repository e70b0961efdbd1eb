"""Who did what: a graph seen as predicates with their roles."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from csdg_allennlp.doc import events
from csdg_allennlp.doc.entity_words import word_types
from csdg_allennlp.doc.pos_tags import is_predicate_tag
from csdg_allennlp.doc.script import simplified
from csdg_allennlp.doc.sentence import Arc, Sentence, Word
from csdg_allennlp.frames.phrases import Phrases

SUBJECTS = frozenset(events.SUBJECTS)
OBJECTS = frozenset(events.OBJECTS)
# Any word with one of these may be a predicate. Nouns have the others as modifiers.
_CORE = (SUBJECTS | OBJECTS) - {"Poss", "Belg", "Clas"}
_QUANTITIES = ("M", "CD", "NT")
_NEGATIVE_MODALS = tuple("不能 不会 不可 不得 不应 不必 不用 不许 不准 无法 未能 没能".split())
_NOT_NEGATIVE = "不得不 不能不 不仅 不但 除 除了".split()
# The task marks these as modal too, but they link clauses or stress them.
_NOT_MODAL = frozenset(
    "是 就 也 还 却 并 才 又 则 还是 都 仍 正 连 可是 甚至 便 总 总是 真".split()
)


class Role(NamedTuple):
    """`start` and `end` index the sentence's text. An `inferred` role has no arc of its own."""

    label: str
    text: str
    start: int
    end: int
    head: Word
    entity_type: str | None
    confidence: float | None
    inferred: bool = False

    def to_json(self) -> dict[str, Any]:
        return self._asdict() | {"head": self.head.id}


class Relation(NamedTuple):
    """`frame` is the cause, the purpose and so on, as `label` says, of the frame that has it."""

    label: str
    frame: Frame
    confidence: float | None


@dataclass(slots=True)
class Frame:
    predicate: Word
    negated: bool = False
    modals: list[Word] = field(default_factory=list)
    roles: list[Role] = field(default_factory=list)
    relations: list[Relation] = field(default_factory=list, repr=False, compare=False)

    def having(self, labels: frozenset[str]) -> list[Role]:
        return [role for role in self.roles if role.label in labels]

    def to_json(self) -> dict[str, Any]:
        return {
            "predicate": self.predicate.id,
            "negated": self.negated,
            "modals": [word.id for word in self.modals],
            "roles": [role.to_json() for role in self.roles],
            "relations": [
                {"label": label, "predicate": frame.predicate.id, "confidence": confidence}
                for label, frame, confidence in self.relations
            ],
        }


def joint(first: float | None, second: float | None) -> float | None:
    return first if first is None or second is None else round(first * second, 4)


class _Builder:
    def __init__(self, sentence: Sentence) -> None:
        self.text, self.phrases = sentence.text, Phrases(sentence)
        self.has_verbs = any(is_predicate_tag(word.pos) for word in sentence.words)
        entities = sentence.entities
        self.types = word_types(entities)
        # By id, the words of the name that a word is in. A time may be a range with two roles.
        self.names = {
            word.id: one.words
            for one in entities
            if len(one.words) > 1 and one.type != "time"
            for word in one.words
        }

    def frame(self, word: Word) -> Frame | None:
        below = self.phrases.below[word.id]
        is_verb = is_predicate_tag(word.pos)
        if not below and not is_verb and not any(arc.label[0] == "r" for arc in word.heads):
            return None
        # Each role's label, head word and arc, and whether it is a clause.
        found: list[tuple[str, Word, Arc, bool]] = []
        frame = Frame(word)
        for other, arc in below:
            label = arc.label
            if label[0].isupper():
                found.append((label, other, arc, False))
            elif label[0] == "d" and label[1:2].isupper():
                found.append((label[1:], other, arc, True))
            elif label in ("mNeg", "mMod"):
                self._mark(frame, other, label)
        for arc in word.heads:
            if arc.head and arc.label[0] == "r" and arc.label[1:2].isupper():
                found.append((arc.label[1:], self.phrases.words[arc.head - 1], arc, False))
        is_event = any(arc.label == "Root" or arc.label[0] in "ed" for arc in word.heads)
        if is_verb:
            is_predicate = bool(found) or is_event
        else:
            # Among tagged verbs, a noun with roles is mostly part of a compound: 垃圾分类.
            is_free = (is_event and word.pos not in _QUANTITIES) or not self.has_verbs
            is_predicate = is_free and any(label in _CORE for label, *_ in found)
        if not is_predicate:
            return None
        for label, head, arc, is_clause in found:
            self._add_roles(frame, label, head, arc, is_clause)
        return frame

    def _mark(self, frame: Frame, marker: Word, label: str) -> None:
        form = simplified(marker.form)
        if label == "mMod" and form not in _NOT_MODAL:
            frame.modals.append(marker)
        denials = sum(arc.label == "mNeg" for _, arc in self.phrases.below[marker.id])
        denials += label == "mNeg" or form.startswith(_NEGATIVE_MODALS)
        if denials % 2 and form not in _NOT_NEGATIVE:
            frame.negated = not frame.negated

    def _add_roles(self, frame: Frame, label: str, head: Word, arc: Arc, is_clause: bool) -> None:
        # 他写的书和信 need not mean that he wrote both, so a reversed arc gives one role.
        is_whole = is_clause or arc.label[0] == "r" or not self.phrases.below[head.id]
        for word, link in [(head, None)] if is_whole else self.phrases.conjuncts(head):
            # The head of 留下的 is 的, which names nothing.
            if word is frame.predicate or (word.form == "的" and arc.label[0] == "r"):
                continue
            if any(role.head is word for role in frame.roles):
                continue
            name = self.names.get(word.id, ())
            first, last = self.phrases.extent(word, frame.predicate, is_clause, name)
            confidence = arc.probability if arc.confidence is None else arc.confidence
            role = Role(
                label,
                self.text[first.start : last.end],
                first.start,
                last.end,
                word,
                None if is_clause else self.types.get(word.id),
                joint(confidence, link and link.confidence),
            )
            self._add_once(frame, role)

    def _add_once(self, frame: Frame, role: Role) -> None:
        """The parts of 文化和旅游部 are one role, under the head of the last."""
        name = self.names.get(role.head.id)
        for index, other in enumerate(frame.roles if name else ()):
            start, end = min(role.start, other.start), max(role.end, other.end)
            if self.names.get(other.head.id) is name and not start <= frame.predicate.start < end:
                last = max(role, other, key=lambda one: one.head.id)
                frame.roles[index] = last._replace(text=self.text[start:end], start=start, end=end)
                return
        frame.roles.append(role)


def stated_frames(sentence: Sentence) -> tuple[dict[int, Frame], Phrases]:
    """By the predicate's id, with the roles and relations that the graph has arcs for."""
    builder = _Builder(sentence)
    frames = {word.id: frame for word in sentence.words if (frame := builder.frame(word))}
    for own, frame in frames.items():
        for word, arc in builder.phrases.below[own]:
            if arc.label[0] == "e" and word.id in frames:
                frame.relations.append(Relation(arc.label, frames[word.id], arc.confidence))
    return frames, builder.phrases
