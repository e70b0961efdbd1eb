"""Tags, entities and graphs for a Doc's own tokens."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
from spacy.attrs import DEP, HEAD, POS, TAG
from spacy.language import Language
from spacy.parts_of_speech import IDS
from spacy.tokens import Doc, Span, Token
from spacy.util import raise_error

from csdg_allennlp import InputError, Sentence, Word
from csdg_allennlp.apps._spacy.graph import store_arcs
from csdg_allennlp.apps._spacy.stored import StoredModel
from csdg_allennlp.apps._spacy.tokenizer import PARSED, Tokenizer
from csdg_allennlp.doc.entity_words import entity_word_spans
from csdg_allennlp.doc.pos_tags import universal_tag

if TYPE_CHECKING:
    from csdg_allennlp.pipeline.parser import Parser

_DOCS_AT_ONCE = 1000


class Component(StoredModel):
    """Parses within the Doc's sentences, if it has any."""

    def __init__(self, nlp: Language, name: str, model: str | None, threads: int | None) -> None:
        super().__init__({"model": model}, threads=threads)
        self.name, self._on_error = name, raise_error
        tokenizer = nlp.tokenizer
        self._owner: StoredModel = self
        if isinstance(tokenizer, Tokenizer) and tokenizer.files["model"] == model:
            self._owner, tokenizer.is_shared = tokenizer, True
            tokenizer.options["threads"] = tokenizer.options["threads"] or threads

    def set_error_handler(self, handler: Callable[..., Any]) -> None:
        """Set what `pipe` calls for a Doc that cannot be parsed, as spaCy's components allow."""
        self._on_error = handler

    def get_error_handler(self) -> Callable[..., Any]:
        """The function that `pipe` calls for a Doc that cannot be parsed."""
        return self._on_error

    def __call__(self, doc: Doc) -> Doc:
        ((_, error),) = self._parse([doc])
        if error:
            raise error
        return doc

    def pipe(self, docs: Iterable[Doc], batch_size: int = _DOCS_AT_ONCE) -> Iterator[Doc]:
        """Annotate the Docs in batches, and yield them in order."""
        docs = iter(docs)
        # Docs that the tokenizer has parsed need no batch, and are passed on at once.
        for first in docs:
            batch = [first, *itertools.islice(docs, 0 if first in PARSED else batch_size - 1)]
            for doc, error in self._parse(batch):
                if error:
                    self._on_error(self.name, self, [doc], error)
                else:
                    yield doc

    def _parse(self, docs: list[Doc]) -> Iterator[tuple[Doc, InputError | None]]:
        tokens = [_sentence_tokens(doc) for doc in docs]
        known = [self._parsed_already(*pair) for pair in zip(docs, tokens, strict=True)]
        todo = (group for own, done in zip(tokens, known, strict=True) if not done for group in own)
        parser: Parser = self._owner.parser
        parsed = parser.parse_records(map(_sentence, todo))
        for doc, groups, done in zip(docs, tokens, known, strict=True):
            records = done or list(itertools.islice(parsed, len(groups)))
            error = next((one for one in records if isinstance(one, InputError)), None)
            if not error:
                _annotate(doc, groups, [one for one in records if isinstance(one, Sentence)])
            yield doc, error

    def _parsed_already(self, doc: Doc, groups: list[list[Token]]) -> list[Any]:
        """The tokenizer's sentences, unless another component has changed the tokens since."""
        sentences = list(PARSED.pop(doc, ())) if self._owner is not self else []
        starts = [[one.offset + word.start for word in one.words] for one in sentences]
        return sentences if starts == [[token.idx for token in own] for own in groups] else []


def _sentence_tokens(doc: Doc) -> list[list[Token]]:
    from csdg_allennlp.text.sentences import sentence_spans

    if doc.has_annotation("SENT_START"):
        groups = [list(span) for span in doc.sents]
    else:
        starts = np.array([start for start, _ in sentence_spans(doc.text)])
        numbers = starts.searchsorted([token.idx for token in doc], side="right")
        groups = [list(group) for _, group in itertools.groupby(doc, lambda t: numbers[t.i])]
    return [words for group in groups if (words := [t for t in group if not t.is_space])]


def _sentence(tokens: list[Token]) -> Sentence:
    return Sentence.from_words([Word(number, t.text) for number, t in enumerate(tokens, 1)])


def _annotate(doc: Doc, groups: list[list[Token]], sentences: list[Sentence]) -> None:
    add, first_word = doc.vocab.strings.add, groups[0][0].i if groups else 0
    rows = doc.to_array([HEAD, DEP, TAG, POS]).tolist()
    for index, row in enumerate(rows):
        # White space hangs on the token before it, or on the first word.
        row[:2] = max(index - 1, first_word) - index, "dep"
    entities = []
    for own, sentence in zip(groups, sentences, strict=True):
        indices = [token.i for token in own]
        store_arcs(doc, sentence, [token.idx for token in own])
        for index, word in zip(indices, sentence.words, strict=True):
            for arc in word.heads[:1]:
                rows[index][:2] = indices[arc.head - 1] - index if arc.head else 0, arc.label
            if word.pos:
                rows[index][2:] = add(word.pos), int(IDS[universal_tag(word.pos)])
        for first, stop, kind in entity_word_spans(sentence):
            entities.append(Span(doc, indices[first], indices[stop - 1] + 1, kind))
    # What an earlier component found or blocked stays, as with spaCy's own recogniser.
    blocked = [doc[t.i : t.i + 1] for t in doc if t.ent_iob_ == "B" and not t.ent_type]
    taken = {token.i for span in (*doc.ents, *blocked) for token in span}
    free = [span for span in entities if taken.isdisjoint(range(span.start, span.end))]
    cells = [(head % 2**64, add(label if head else "ROOT"), *tags) for head, label, *tags in rows]
    doc.from_array([HEAD, DEP, TAG, POS], np.array(cells, dtype=np.uint64).reshape(-1, 4))  # type: ignore[arg-type]
    doc.set_ents([*doc.ents, *free], blocked=blocked)
