"""A sentence's events, roles, arcs and entities as the rows of flat tables."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, Protocol

from csdg_allennlp.doc.entity_words import word_types
from csdg_allennlp.doc.fields import Fields
from csdg_allennlp.doc.sentence import Document, Sentence
from csdg_allennlp.errors import InputError
from csdg_allennlp.formats.tables import PLACE_COLUMNS, Row, block_of, field_names
from csdg_allennlp.frames.event_rows import EVENT_COLUMNS, event_id, event_rows
from csdg_allennlp.frames.view import frames_of


class RowsOf(Protocol):
    """Gives a table's rows for a sentence, which has this number in the output."""

    def __call__(self, sentence: Sentence, number: int) -> list[Row]: ...


class Table(NamedTuple):
    """A kind of table: its columns with their types, and what gives a sentence's rows."""

    columns: dict[str, type]
    rows: RowsOf


def _role_rows(sentence: Sentence, number: int) -> list[Row]:
    rows = []
    for frame in frames_of(sentence):
        verb, modals = frame.predicate, " ".join(word.form for word in frame.modals)
        first = verb.form, verb.start, verb.pos, frame.negated, frame.modality, modals
        key = event_id(number, frame)
        for label, text, start, end, head, *rest in frame.roles:
            rows.append((*first, label, text, start, end, head.form, head.pos, *rest, key))
    return rows


def _arc_rows(sentence: Sentence, number: int) -> list[Row]:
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


def _entity_rows(sentence: Sentence, number: int) -> list[Row]:
    return [(*one[:4], one.value, one.currency) for one in sentence.entities]


TABLES = {
    "events": Table(EVENT_COLUMNS, event_rows),
    "roles": Table(
        {"predicate": str, "predicate_start": int, "predicate_pos": str, "negated": bool}
        | {"modality": str, "modals": str, "label": str, "text": str, "start": int, "end": int}
        | {"word": str, "pos": str, "entity_type": str, "confidence": float, "inferred": bool}
        | {"event": str},
        _role_rows,
    ),
    "arcs": Table(
        {"head_id": int, "head": str, "head_pos": str, "label": str, "word_id": int, "word": str}
        | {"start": int, "end": int, "pos": str, "entity_type": str}
        | {"probability": float, "confidence": float},
        _arc_rows,
    ),
    "entities": Table(
        {"text": str, "type": str, "start": int, "end": int, "value": object, "currency": str},
        _entity_rows,
    ),
}


def table_rows(parsed: Iterable[Sentence | Document] | Sentence, name: str) -> Iterator[Fields]:
    """The rows of the table of this name, as dictionaries that start with their record's fields."""
    if name not in TABLES:
        raise InputError(f"a table is one of {', '.join(TABLES)}, not {name!r}")
    columns = [*PLACE_COLUMNS, *TABLES[name].columns]
    items = [parsed] if isinstance(parsed, Sentence) else parsed
    sentences = (one for item in items for one in (item if isinstance(item, Document) else [item]))
    for number, sentence in enumerate(sentences, 1):
        _, place, rows = block_of(sentence, TABLES[name].rows(sentence, number))
        meta = sentence.meta or {}
        fields = dict(zip(field_names(meta, columns), meta.values(), strict=True))
        yield from (fields | dict(zip(columns, (*place, *row), strict=True)) for row in rows)
