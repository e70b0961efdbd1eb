"""Our words as a spaCy tokenizer."""

import itertools
from collections.abc import Iterable, Iterator
from typing import Any
from weakref import WeakKeyDictionary

from spacy.language import Language
from spacy.tokens import Doc

from csdg_allennlp import Document
from csdg_allennlp.apps._spacy.stored import StoredModel

# What the tokenizer has parsed, for the component. `user_data` would have to be serialisable.
PARSED: WeakKeyDictionary[Doc, Document] = WeakKeyDictionary()


class Tokenizer(StoredModel):
    """Once a component shares its model, it parses too, so that a text is encoded once."""

    def __init__(self, nlp: Language, files: dict[str, str | None], **options: Any) -> None:
        super().__init__(files, **options)
        self.vocab, self.is_shared = nlp.vocab, False
        self._nlp = nlp
        self._ready: Document | None = None
        # spaCy hands its tokenizer one text at a time, and has no hook for a batch.
        nlp.pipe = self._pipe  # type: ignore[method-assign]

    def _pipe(self, texts: Iterable[Any], **options: Any) -> Iterator[Any]:
        nlp = self._nlp
        if self.is_shared and nlp.tokenizer is self and options.get("n_process", 1) == 1:
            texts = self._read_ahead(texts, options.get("as_tuples", False))
        return type(nlp).pipe(nlp, texts, **options)

    def _read_ahead(self, items: Iterable[Any], as_tuples: bool) -> Iterator[Any]:
        ahead, behind = itertools.tee(items)
        texts = (item[0] if as_tuples else item for item in ahead)
        most = self._nlp.max_length
        usable = (text if isinstance(text, str) and len(text) <= most else "" for text in texts)
        for result, item in zip(self.parser.try_pipe(usable), behind, strict=True):
            self._ready = result if isinstance(result, Document) else None
            yield item

    def __call__(self, text: str) -> Doc:
        document, self._ready = self._ready, None
        if document is None or document.text != text:
            document = self.parser(text) if self.is_shared else self.parser.segment(text)
        doc = Doc(self.vocab, **_tokens(document))
        if self.is_shared:
            PARSED[doc] = document
        return doc


def _tokens(document: Document) -> dict[str, Any]:
    """`doc.text` equals the text: white space beyond one blank becomes a token, as in spaCy."""
    words: list[str] = []
    spaces: list[bool] = []
    starts: list[bool] = []
    position = 0

    def add_gap(gap: str) -> None:
        if words and gap.startswith(" "):
            spaces[-1], gap = True, gap[1:]
        if gap:
            add(gap, False)

    def add(word: str, starts_sentence: bool) -> None:
        starts.append(starts_sentence or not words)
        words.append(word)
        spaces.append(False)

    for number, sentence in enumerate(document):
        for word in sentence.words:
            if position < sentence.offset + word.start:
                add_gap(document.text[position : sentence.offset + word.start])
            add(word.form, number > 0 and word.id == 1)
            position = sentence.offset + word.end
    add_gap(document.text[position:])
    return {"words": words, "spaces": spaces, "sent_starts": starts}
