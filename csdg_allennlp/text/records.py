"""A record's text as its sentences, which keep the record's fields."""

import itertools

from csdg_allennlp.doc.fields import repeated_fields
from csdg_allennlp.doc.sentence import MAX_WORDS, Sentence
from csdg_allennlp.text.sentences import sentence_spans


def split_record(whole: Sentence) -> list[Sentence]:
    """Raw text as its sentences, which share its fields. Given words stay one sentence."""
    if whole.words:
        return [whole]
    text, spans = whole.text, list(sentence_spans(whole.text))
    spaces = [text[end:following] for (_, end), (following, _) in itertools.pairwise(spans)]
    sentences = [
        Sentence(text[start:end], offset=whole.offset + start, space_after=space)
        for (start, end), space in itertools.zip_longest(spans, spaces)
    ]
    return share_record(whole, sentences)


def share_record(whole: Sentence, sentences: list[Sentence]) -> list[Sentence]:
    """Give the sentences of a record its fields and its place, and return them."""
    for sentence in sentences:
        sentence.meta, sentence.origin, sentence.source = whole.meta, whole.origin, whole.source
    if (repeated := repeated_fields(whole.meta)) is not whole.meta:
        for sentence in sentences[1:]:
            sentence.repeated_meta = repeated
    return sentences


def split_if_long(sentence: Sentence) -> list[Sentence]:
    """Text given as one sentence stays whole, unless it could pass the word limit."""
    is_short = len(sentence.text) <= MAX_WORDS or sentence.text.isspace()
    return [sentence] if is_short else split_record(sentence)
