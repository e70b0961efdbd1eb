"""One row for each event: who did what to whom, when, where, for how much, and why."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from csdg_allennlp.doc.events import OBJECTS, SUBJECTS
from csdg_allennlp.doc.sentence import Entity, Sentence
from csdg_allennlp.doc.values import VALUED_TYPES
from csdg_allennlp.formats.tables import Row
from csdg_allennlp.frames.frame import Frame, Role
from csdg_allennlp.frames.phrases import Phrases
from csdg_allennlp.frames.view import frames_of

EVENT_COLUMNS: dict[str, type] = {
    "event": str,
    "predicate": str,
    "predicate_start": int,
    "subject": str,
    "object": str,
    "negated": bool,
    "modality": str,
    "time": str,
    "place": str,
    "amount": str,
    "condition": str,
    "cause": str,
    "purpose": str,
    "confidence": float,
    "subject_name": str,
    "subject_type": str,
    "subject_mentions": str,
    "object_name": str,
    "object_type": str,
    "object_mentions": str,
    "time_value": str,
    "amount_value": float,
    "currency": str,
}
# Parts a cell that has several phrases.
SEPARATOR = " | "
_TIMES = ("Time", "Tini", "Tfin", "TDur", "Trang")
_PLACES = ("Loc", "Lini", "Lfin", "Lthru")
# The labels of roles and of relations that give a condition, a cause and a purpose.
_REASONS = ("eCond", "eSupp"), ("eCau", "Reas"), ("ePurp", "Int")


def event_id(number: int, frame: Frame) -> str:
    """The key of an event, from its sentence's number in the output: `s12w4`."""
    return f"s{number}w{frame.predicate.id}"


def event_rows(sentence: Sentence, number: int) -> list[Row]:
    """The cells of `EVENT_COLUMNS` for each frame of a sentence."""
    frames, entities, rows = frames_of(sentence), sentence.entities, []
    reasons = _related_clauses(sentence, frames)
    for frame in frames:
        verb, subjects, objects = frame.predicate, frame.having(SUBJECTS), frame.having(OBJECTS)
        times, amounts = frame.having(_TIMES), _amounts(frame, entities)
        values = [one.value for one in _inside(times, entities) if one.type == "time"]
        shares = [role.confidence for role in (*subjects, *objects) if role.confidence is not None]
        labelled = [*((role.label, role.text) for role in frame.roles), *reasons[verb.id]]
        rows.append(
            (
                event_id(number, frame),
                verb.form,
                verb.start,
                _joined(role.text for role in subjects),
                _joined(role.text for role in objects),
                frame.negated,
                frame.modality,
                _joined(role.text for role in times),
                _joined(role.text for role in frame.having(_PLACES)),
                _joined(one.text for one in amounts),
                *(_joined(text for label, text in labelled if label in own) for own in _REASONS),
                min(shares, default=None),
                *_names(subjects, entities),
                *_names(objects, entities),
                _joined(str(value) for value in values if value),
                *((amounts[0].value, amounts[0].currency) if len(amounts) == 1 else (None, None)),
            )
        )
    return rows


def _joined(texts: Iterable[str]) -> str | None:
    return SEPARATOR.join(texts) or None


def _inside(roles: Sequence[Role], entities: Sequence[Entity]) -> list[Entity]:
    """The entities that lie in a role's phrase. A title's marks may stand outside it."""
    return [one for one in entities if any(r.start < one.end and one.start < r.end for r in roles)]


def _names(roles: Sequence[Role], entities: Sequence[Entity]) -> Row:
    """The name that each phrase refers to, its type, and all the names that the phrases hold.

    A phrase refers to the name that ends it, as 董事长王强 does, or else to that of its head word.
    """
    names, meant = [one for one in _inside(roles, entities) if one.type not in VALUED_TYPES], []
    for role in (role for role in roles if not role.head.event):
        for end in role.end, role.head.end:
            if found := [one for one in names if one.start < end <= one.end]:
                meant += found
                break
    return tuple(
        _joined(own)
        for own in ((n.text for n in meant), (n.type for n in meant), (n.text for n in names))
    )


def _amounts(frame: Frame, entities: Sequence[Entity]) -> list[Entity]:
    """The sums in its roles, or if it has none, the percentages. Those of other events stay out."""
    roles = [role for role in frame.roles if role.label not in SUBJECTS and not role.head.event]
    inside = _inside(roles, entities)
    sums, percentages = (
        [one for one in inside if one.type == kind] for kind in ("money", "percent")
    )
    return sums or percentages


def _related_clauses(
    sentence: Sentence, frames: Sequence[Frame]
) -> dict[int, list[tuple[str, str]]]:
    """By a predicate's id, the label and the text of each clause that it is linked to."""
    found: dict[int, list[tuple[str, str]]] = defaultdict(list)
    phrases = None
    for frame in frames:
        for label, other, _ in frame.relations:
            # An event is the cause of its result.
            main, clause = (other, frame) if label == "eResu" else (frame, other)
            label = "eCau" if label == "eResu" else label
            if any(label in own for own in _REASONS):
                phrases = phrases or Phrases(sentence)
                first, last = phrases.extent(clause.predicate, main.predicate, is_clause=True)
                found[main.predicate.id].append((label, sentence.text[first.start : last.end]))
    return found
