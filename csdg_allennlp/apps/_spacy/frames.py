"""`doc._.frames`: who did what, as spans. They are worked out from the Doc as it is now."""

from typing import Any, NamedTuple

from spacy.tokens import Doc, Span, Token

from csdg_allennlp import Arc, Sentence, Word
from csdg_allennlp.apps._spacy.graph import arcs_into, event_layer_of, is_split_off


class SpanRole(NamedTuple):
    """A `Role` whose phrase is a span of the Doc."""

    # Its `label_` is the role's.
    span: Span
    confidence: float | None
    inferred: bool


class SpanFrame(NamedTuple):
    """A `Frame` whose words and phrases are spans of the Doc."""

    predicate: Span
    negated: bool
    modals: list[Span]
    roles: list[SpanRole]
    # Labels, each with the other frame's predicate.
    relations: list[tuple[str, Span]]
    modality: str


def _frames(own: Any) -> list[SpanFrame]:
    """The frames of a Doc, or of the sentences that a span touches."""
    return [frame for sentence in own.sents for frame in _sentence_frames(sentence)]


def _sentence_of(span: Span) -> Sentence:
    """The span's tokens, entities, graph and events as they are now, in the plain API's terms."""
    # A token that has been split is one word still, and its first part has the arcs.
    parts: list[list[Token]] = []
    for token in (token for token in span if not token.is_space):
        if parts and is_split_off(token, parts[-1]):
            parts[-1].append(token)
        else:
            parts.append([token])
    ids = {token.i: number for number, own in enumerate(parts, 1) for token in own}

    def inside(arcs: list[Any]) -> list[Arc]:
        numbered: Any = ((0 if head is None else ids.get(head.i), *rest) for head, *rest in arcs)
        return [Arc(*arc) for arc in numbered if arc[0] is not None]

    sentence, offset = Sentence(span.text), span.start_char
    for token, *rest in parts:
        start, form = token.idx - offset, "".join(one.text for one in (token, *rest))
        word = Word(ids[token.i], form, start, start + len(form), token.tag_ or None)
        word.heads = inside(arcs_into(token))
        if layer := event_layer_of(token):
            word.event, word.negated, understood = layer
            word.understood, sentence.marks_events = tuple(inside(understood)), True
        sentence.words.append(word)
    sentence.names = [(e.start_char - offset, e.end_char - offset, e.label_) for e in span.ents]
    return sentence


def _sentence_frames(span: Span) -> list[SpanFrame]:
    def between(start: int, end: int, label: str = "") -> Span:
        found = span.doc.char_span(span.start_char + start, span.start_char + end, label)
        assert found is not None
        return found

    def of_word(word: Word) -> Span:
        return between(word.start, word.end)

    return [
        SpanFrame(
            of_word(frame.predicate),
            frame.negated,
            list(map(of_word, frame.modals)),
            [
                SpanRole(between(r.start, r.end, r.label), r.confidence, r.inferred)
                for r in frame.roles
            ],
            [(label, of_word(other.predicate)) for label, other, _ in frame.relations],
            frame.modality,
        )
        for frame in _sentence_of(span).frames
    ]


Doc.set_extension("frames", getter=_frames, force=True)
Span.set_extension("frames", getter=_frames, force=True)
