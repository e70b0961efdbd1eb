"""The graph on a Doc, kept so that it outlasts merging tokens, and cutting and joining Docs.

spaCy stores a token's extension under its character offset, moves it with the token in
`as_doc` and `from_docs`, and leaves it in place when tokens merge. So each token's arcs name
their heads by a distance in characters.
"""

from bisect import bisect_right
from typing import Any

from spacy.tokens import Doc, Token

from csdg_allennlp import Sentence

TokenArc = tuple[Token | None, str, float | None]
_EVENT = "csdg_event"


def _key(character: int, extension: str = "csdg_arcs") -> Any:
    return "._.", extension, character, None


def store_arcs(doc: Doc, sentence: Sentence, characters: list[int]) -> None:
    """Keep the graph and any event layer. `characters` has each word's offset in the Doc."""
    for word, own in zip(sentence.words, characters, strict=True):
        doc.user_data[_key(own)] = tuple(
            (characters[arc.head - 1] - own if arc.head else None, *arc[1:]) for arc in word.heads
        )
        doc.user_data.pop(_key(own, _EVENT), None)
        if word.event or word.understood or (sentence.marks_events and word.id == 1):
            arcs = tuple((characters[arc.head - 1] - own, *arc[1:]) for arc in word.understood)
            doc.user_data[_key(own, _EVENT)] = word.event, word.negated, arcs


def event_layer_of(token: Token) -> tuple[str | None, bool, list[Any]] | None:
    """A token's modality, negation and understood arcs, or None if nothing is stored for it."""
    doc, inside = token.doc, range(token.idx, token.idx + len(token))
    stored = [(at, own) for at in inside if (own := doc.user_data.get(_key(at, _EVENT)))]
    if not stored:
        return None
    event, negated = next((own[:2] for _, own in stored if own[0]), (None, False))
    arcs = [
        (head, *rest)
        for at, (_, _, understood) in stored
        for distance, *rest in understood
        if (head := _token_at(doc, at + distance)) is not None and head.i != token.i
    ]
    return event, negated, arcs


def _token_at(doc: Doc, character: int) -> Token | None:
    index = bisect_right(range(len(doc)), character, key=lambda at: doc[at].idx) - 1
    return doc[index] if index >= 0 and character < doc[index].idx + len(doc[index]) else None


def is_split_off(token: Token, before: list[Token]) -> bool:
    """Whether the token was split from the word whose parts so far are `before`."""
    first, stored = before[0], token.doc.user_data
    touches = before[-1].idx + len(before[-1]) == token.idx
    inside = range(token.idx, token.idx + len(token))
    return touches and _key(first.idx) in stored and not any(_key(at) in stored for at in inside)


def arcs_into(token: Token) -> list[tuple[Token | None, str, float | None, float | None]]:
    """A token's heads, each with label, probability and confidence.

    Arcs inside a merged token, or out of the Doc, are left out.
    """
    doc, inside = token.doc, range(token.idx, token.idx + len(token))
    stored = [(at, arcs) for at in inside if (arcs := doc.user_data.get(_key(at))) is not None]
    if not stored and token.dep and not token.is_space:
        # A Doc copied without its user data still has the tree.
        return [
            (None, "Root", None, None)
            if token.head == token
            else (token.head, token.dep_, None, None)
        ]
    found: dict[int, Any] = {}
    for at, arcs in stored:
        for distance, *rest in arcs:
            if distance is None:
                found.setdefault(-1, (None, *rest))
            elif (head := _token_at(doc, at + distance)) is not None and head.i != token.i:
                found.setdefault(head.i, (head, *rest))
    primary = -1 if token.head.i == token.i else token.head.i
    return [found[head] for head in sorted(found, key=lambda head: head != primary)]


def _heads(token: Token) -> list[TokenArc]:
    return [arc[:3] for arc in arcs_into(token)]


def _dependents(token: Token) -> list[TokenArc]:
    return [
        (other, label, probability)
        for other in token.sent
        for head, label, probability in _heads(other)
        if head is not None and head.i == token.i
    ]


def _plain_heads(doc: Doc) -> tuple[tuple[tuple[int, str, float | None], ...], ...]:
    return tuple(
        tuple((-1 if head is None else head.i, label, p) for head, label, p in _heads(token))
        for token in doc
    )


Token.set_extension("csdg_arcs", default=None, force=True)
Token.set_extension(_EVENT, default=None, force=True)
Token.set_extension("heads", getter=_heads, force=True)
Token.set_extension("dependents", getter=_dependents, force=True)
Doc.set_extension("csdg_heads", getter=_plain_heads, force=True)
