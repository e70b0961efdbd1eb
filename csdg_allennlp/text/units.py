"""A sentence's word pieces, and the characters that they stand for."""

from collections.abc import Sequence
from typing import NamedTuple

from csdg_allennlp.doc.sentence import Sentence
from csdg_allennlp.text.pieces import Pieces, PieceTokenizer
from csdg_allennlp.text.segmentation import Span, unit_spans


class Units(NamedTuple):
    """The characters of each unit of a sentence, and the units' pieces."""

    spans: Sequence[Span]
    pieces: Pieces


def units_of(sentence: Sentence, tokenizer: PieceTokenizer) -> Units:
    """The units of raw text or of given words. Those of words have just the words' pieces."""
    text = sentence.text
    spans = [] if sentence.words else unit_spans(text)
    for word in sentence.words:
        own = unit_spans(word.form) if len(word.form) > 1 else []
        parts = [word.form[start:end] for start, end in own]
        if len(parts) < 2 or tokenizer(parts).ids != tokenizer([word.form]).ids:
            own = [(0, len(word.form))]
        spans += [(word.start + start, word.start + end) for start, end in own]
    return Units(spans, tokenizer([text[start:end] for start, end in spans], sentence.source))
