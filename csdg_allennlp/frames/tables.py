"""A sentence's roles, arcs and entities as the rows of flat tables."""

from collections.abc import Callable
from typing import NamedTuple

from csdg_allennlp.doc.entity_words import word_types
from csdg_allennlp.doc.sentence import Sentence
from csdg_allennlp.formats.tables import Row
from csdg_allennlp.frames.view import frames_of


class Table(NamedTuple):
    """A kind of table: its columns with their types, and what gives a sentence's rows."""

    columns: dict[str, type]
    rows: Callable[[Sentence], list[Row]]


def _role_rows(sentence: Sentence) -> list[Row]:
    rows = []
    for frame in frames_of(sentence):
        verb, modals = frame.predicate, " ".join(word.form for word in frame.modals)
        first = verb.form, verb.start, verb.pos, frame.negated, frame.modality, modals
        for label, text, start, end, head, *rest in frame.roles:
            rows.append((*first, label, text, start, end, head.form, head.pos, *rest))
    return rows


def _arc_rows(sentence: Sentence) -> list[Row]:
    types = word_types(sentence.entities)
    heads = [(0, None, None), *((word.id, word.form, word.pos) for word in sentence.words)]
    return [
        (
            *heads[head],
            label,
            word.id,
            word.form,
            word.start,
            word.end,
            word.pos,
            types.get(word.id),
            *shares,
        )
        for word in sentence.words
        for head, label, *shares in word.heads
    ]


def _entity_rows(sentence: Sentence) -> list[Row]:
    return [entity[:4] for entity in sentence.entities]


TABLES = {
    "roles": Table(
        {"predicate": str, "predicate_start": int, "predicate_pos": str, "negated": bool}
        | {"modality": str, "modals": str, "label": str, "text": str, "start": int, "end": int}
        | {"word": str, "pos": str, "entity_type": str, "confidence": float, "inferred": bool},
        _role_rows,
    ),
    "arcs": Table(
        {"head_id": int, "head": str, "head_pos": str, "label": str, "word_id": int, "word": str}
        | {"start": int, "end": int, "pos": str, "entity_type": str}
        | {"probability": float, "confidence": float},
        _arc_rows,
    ),
    "entities": Table({"text": str, "type": str, "start": int, "end": int}, _entity_rows),
}
