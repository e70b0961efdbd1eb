"""Entities, which are spans of characters, for whatever shows or stores whole words."""

from collections.abc import Iterable

from csdg_allennlp.doc.knowledge_tags import TypedSpan
from csdg_allennlp.doc.sentence import Entity, Sentence


def entity_word_spans(sentence: Sentence) -> list[TypedSpan]:
    """A name inside a word gets the whole word, unless an earlier name has it."""
    spans, free = [], 0
    for entity in sentence.entities:
        if ids := [word.id for word in entity.words if word.id > free]:
            spans.append((ids[0] - 1, free := ids[-1], entity.type))
    return spans


def word_types(entities: Iterable[Entity]) -> dict[int, str]:
    """The entity type of each word that ends inside an entity, by id.

    中国人 starts with a place, but is none.
    """
    return {word.id: one.type for one in entities for word in one.words if word.end <= one.end}
