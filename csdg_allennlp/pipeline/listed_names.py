"""Joining a sentence's names from the user's list, the entity head, knowledge tags and rules."""

from collections.abc import Container, Sequence

from csdg_allennlp.doc.knowledge_tags import OUTSIDE, Span, merged_spans, span_tags, tagged_spans
from csdg_allennlp.doc.sentence import Sentence, knowledge_spans
from csdg_allennlp.knowledge.user_names import UNTYPED_NAME, is_noun
from csdg_allennlp.rules.expressions import expression_spans

_PROPER_NOUNS = ("NR", "nz", "PROPN")


def tag_as_nouns(
    sentence: Sentence, spans: Sequence[Span], given: Sequence[str | None], known: Sequence[str]
) -> bool:
    """Retag the one-word names that the model took for no noun. Return whether there were any."""
    noun = next((tag for tag in _PROPER_NOUNS if tag in known), None)
    words = (sentence.words[first] for first, stop, _ in spans if stop - first == 1)
    wrong = [word for word in words if noun and not given[word.id - 1] and not is_noun(word)]
    for word in wrong:
        word.pos = noun
    return bool(wrong)


def add_names(sentence: Sentence, spans: Sequence[Span]) -> None:
    """They replace the entities that they overlap, but an untyped name keeps the model's type."""
    words = sentence.words
    typed = {(one.start, one.end): one.type for one in sentence.entities}
    places = [(words[first].start, words[stop - 1].end) for first, stop, _ in spans]
    kinds = [
        typed.get(place, kind) if kind == UNTYPED_NAME else kind
        for place, (*_, kind) in zip(places, spans, strict=True)
    ]
    if sentence.names is not None:
        own = [(*place, kind) for place, kind in zip(places, kinds, strict=True)]
        sentence.names = merged_spans(own, sentence.names)
    if sentence.names is None or any(word.knowledge for word in words):
        own = [(first, stop, kind) for (first, stop, _), kind in zip(spans, kinds, strict=True)]
        merged = merged_spans(own, tagged_spans([word.knowledge or OUTSIDE for word in words]))
        for word, tag in zip(words, span_tags(merged, len(words)), strict=True):
            word.knowledge = tag


def add_other_types(sentence: Sentence, own_tags: Container[str]) -> None:
    """Knowledge tags, and then rules, give the types that the entity head does not have."""
    for spans in knowledge_spans(sentence.words), expression_spans(sentence):
        others = [span for span in spans if f"S-{span[2]}" not in own_tags]
        sentence.names = merged_spans(sentence.names or [], others)
