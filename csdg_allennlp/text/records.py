"""A record's text as its sentences, which keep the record's fields."""

import itertools

from csdg_allennlp.doc.sentence import MAX_WORDS, Sentence
from csdg_allennlp.text.sentences import sentence_spans


def split_record(whole: Sentence) -> list[Sentence]:
    """Raw text as its sentences, which share its fields. Given words stay one sentence."""
    if whole.words:
        return [whole]
    text, spans = whole.text, list(sentence_spans(whole.text))
    spaces = [text[end:following] for (_, end), (following, _) in itertools.pairwise(spans)]
    return [
        Sentence(
            text[start:end],
            offset=whole.offset + start,
            meta=whole.meta,
            origin=whole.origin,
            space_after=space,
            source=whole.source,
        )
        for (start, end), space in itertools.zip_longest(spans, spaces)
    ]


def split_if_long(sentence: Sentence) -> list[Sentence]:
    """Text given as one sentence stays whole, unless it could pass the word limit."""
    is_short = len(sentence.text) <= MAX_WORDS or sentence.text.isspace()
    return [sentence] if is_short else split_record(sentence)
