"""An event as users see it: a predicate with its roles."""

from __future__ import annotations

from collections.abc import Container
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from csdg_allennlp.doc.events import FACT
from csdg_allennlp.doc.sentence import Word


class Role(NamedTuple):
    """A participant or circumstance of an event. `start` and `end` index the sentence's text.

    An `inferred` role is understood: the graph has no arc for it.
    """

    label: str
    text: str
    start: int
    end: int
    head: Word
    entity_type: str | None
    confidence: float | None
    inferred: bool = False

    def to_json(self) -> dict[str, Any]:
        """The role as a JSON object, with its head word's id."""
        return self._asdict() | {"head": self.head.id}


class Relation(NamedTuple):
    """A link to another event. With the label `eCau`, `frame` is this event's cause."""

    label: str
    frame: Frame
    confidence: float | None


@dataclass(slots=True)
class Frame:
    """One event. If it is `negated`, it does not happen, in its `modality`.

    So what is forbidden is `required` and negated, and what is refused is `possible` and negated.
    """

    predicate: Word
    negated: bool = False
    modals: list[Word] = field(default_factory=list)
    roles: list[Role] = field(default_factory=list)
    relations: list[Relation] = field(default_factory=list, repr=False, compare=False)

    modality: str = FACT

    def having(self, labels: Container[str]) -> list[Role]:
        """The roles with any of these labels."""
        return [role for role in self.roles if role.label in labels]

    def to_json(self) -> dict[str, Any]:
        """The frame as a JSON object, with ids for words."""
        return {
            "predicate": self.predicate.id,
            "negated": self.negated,
            "modality": self.modality,
            "modals": [word.id for word in self.modals],
            "roles": [role.to_json() for role in self.roles],
            "relations": [
                {"label": label, "predicate": frame.predicate.id, "confidence": confidence}
                for label, frame, confidence in self.relations
            ],
        }


def joint(first: float | None, second: float | None) -> float | None:
    """The confidence that two steps are both right. A step without one counts as sure."""
    return first if first is None or second is None else round(first * second, 4)
