"""The `csdg` component and the `csdg.Tokenizer.v1` tokenizer, which entry points register.

spaCy imports this module whenever it starts, so nothing heavy is imported at the top.
"""

from __future__ import annotations

import itertools
import shutil
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from spacy.attrs import DEP, HEAD
from spacy.language import Language
from spacy.tokens import Doc, Span, Token
from spacy.util import registry

from csdg_allennlp import Sentence, Word, load

if TYPE_CHECKING:
    from csdg_allennlp.pipeline.parser import Parser

# The nearest universal tag for each Penn Chinese Treebank tag.
_UNIVERSAL = {
    tag: universal
    for universal, tags in {
        "ADJ": "JJ VA",
        "ADP": "P LC BA LB SB",
        "ADV": "AD",
        "AUX": "VC",
        "CCONJ": "CC",
        "DET": "DT",
        "INTJ": "IJ ON",
        "NOUN": "NN NT NT-SHORT M VN AN",
        "NUM": "CD OD",
        "PART": "AS DEC DEG DER DEV ETC MSP SP",
        "PRON": "PN",
        "PROPN": "NR",
        "PUNCT": "PU",
        "SCONJ": "CS",
        "VERB": "VV VE",
    }.items()
    for tag in tags.split()
}


def _heads(token: Token) -> list[tuple[Token | None, str, float | None]]:
    doc = token.doc
    own = doc._.csdg_heads[token.i] if doc._.csdg_heads else ()
    return [(None if head < 0 else doc[head], label, p) for head, label, p in own]


def _dependents(token: Token) -> list[tuple[Token, str, float | None]]:
    return [
        (other, label, p)
        for other in token.sent
        for head, label, p in other._.heads
        if head is not None and head.i == token.i
    ]


# For each token, (head index, label, probability) triples with -1 for the root. Plain values
# survive DocBin; the two token extensions are views of them.
Doc.set_extension("csdg_heads", default=None, force=True)
Token.set_extension("heads", getter=_heads, force=True)
Token.set_extension("dependents", getter=_dependents, force=True)


class _StoredModel:
    """A parser whose model and dictionary are saved with the pipeline, so that it can move."""

    def __init__(self, model: str | None, dictionary: str | None = None) -> None:
        self._files = {"model": model, "dictionary": dictionary}

    @cached_property
    def parser(self) -> Parser:
        return load(self._files["model"], dictionary=self._files["dictionary"] or ())

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in self.__dict__.items() if key != "parser"}

    def to_disk(self, path: str | Path, **kwargs: Any) -> None:
        Path(path).mkdir(parents=True, exist_ok=True)
        for name, source in self._files.items():
            target = Path(path, name)
            if source is None:
                target.unlink(missing_ok=True)
            elif target.resolve() != Path(source).resolve():
                shutil.copyfile(source, target)

    def from_disk(self, path: str | Path, **kwargs: Any) -> _StoredModel:
        for name in self._files:
            if Path(path, name).exists():
                self._files[name] = str(Path(path, name).resolve())
        self.__dict__.pop("parser", None)
        return self

    def to_bytes(self, **kwargs: Any) -> bytes:
        return b""  # the config names the files

    def from_bytes(self, data: bytes, **kwargs: Any) -> _StoredModel:
        return self


class Component(_StoredModel):
    """Parses a Doc's own tokens, within its sentences if it has any."""

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 0) -> Iterator[Doc]:
        """The parser reads ahead by characters, so `batch_size` has no effect."""
        ahead, behind = itertools.tee((doc, _sentence_tokens(doc)) for doc in docs)
        # An empty Doc sends an empty sentence, so that reading ahead stays bounded.
        parsed = self.parser.pipe(
            _sentence(tokens) for _, sentences in ahead for tokens in sentences or [[]]
        )
        for doc, sentences in behind:
            results = [next(parsed) for _ in sentences or [[]]]
            _annotate(doc, sentences, [sentence for result in results for sentence in result])
            yield doc


def _sentence_tokens(doc: Doc) -> list[list[Token]]:
    from csdg_allennlp.text.sentences import sentence_spans

    if doc.has_annotation("SENT_START"):
        groups = [list(span) for span in doc.sents]
    else:
        starts = np.array([start for start, _ in sentence_spans(doc.text)])
        numbers = starts.searchsorted([token.idx for token in doc], side="right")
        groups = [list(group) for _, group in itertools.groupby(doc, lambda t: numbers[t.i])]
    return [words for group in groups if (words := [t for t in group if t.text.strip()])]


def _sentence(tokens: list[Token]) -> Sentence:
    return Sentence.from_words([Word(number, t.text) for number, t in enumerate(tokens, 1)])


def _annotate(doc: Doc, tokens: list[list[Token]], sentences: list[Sentence]) -> None:
    graph: list[tuple[tuple[int, str, float | None], ...]] = [()] * len(doc)
    entities = []
    for own, sentence in zip(tokens, sentences, strict=True):
        indices = [-1, *(token.i for token in own)]
        for token, word in zip(own, sentence.words, strict=True):
            graph[token.i] = tuple((indices[head], label, p) for head, label, p in word.heads)
            if word.pos:
                token.tag_, token.pos_ = word.pos, _UNIVERSAL.get(word.pos, "X")
        for entity in sentence.entities:
            first, last = (indices[entity.words[end].id] for end in (0, -1))
            entities.append(Span(doc, first, last + 1, entity.type))
    tree: Any = np.zeros((len(doc), 2), dtype=np.uint64)
    first_word = tokens[0][0].i if tokens else 0
    for index, arcs in enumerate(graph):
        # White space hangs on the token before it, or on the first word.
        head, label = arcs[0][:2] if arcs else (max(index - 1, first_word), "dep")
        offset = 0 if head < 0 else head - index
        tree[index] = offset % 2**64, doc.vocab.strings.add(label if offset else "ROOT")
    # Entities that an earlier component found stay, as with spaCy's own recogniser.
    taken = {token.i for span in doc.ents for token in span}
    free = [span for span in entities if taken.isdisjoint(range(span.start, span.end))]
    doc.from_array([HEAD, DEP], tree)
    doc.ents = (*doc.ents, *free)
    doc._.csdg_heads = tuple(graph)


class Tokenizer(_StoredModel):
    def __init__(self, nlp: Language, model: str | None, dictionary: str | None) -> None:
        super().__init__(model, dictionary)
        self.vocab = nlp.vocab

    def __call__(self, text: str) -> Doc:
        """`doc.text` equals `text`: white space beyond one blank becomes a token, as in spaCy."""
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

        for number, sentence in enumerate(self.parser.segment(text)):
            for word in sentence.words:
                add_gap(text[position : sentence.offset + word.start])
                add(word.form, number > 0 and word.id == 1)
                position = sentence.offset + word.end
        add_gap(text[position:])
        return Doc(self.vocab, words, spaces, sent_starts=list(starts))


@Language.factory(
    "csdg",
    default_config={"model": None},
    assigns=["token.tag", "token.pos", "token.head", "token.dep", "doc.ents", "doc._.csdg_heads"],
)
def make_component(nlp: Language, name: str, model: str | None) -> Component:
    return Component(model)


@registry.tokenizers("csdg.Tokenizer.v1")
def make_tokenizer(
    model: str | None = None, dictionary: str | None = None
) -> Callable[[Language], Tokenizer]:
    return lambda nlp: Tokenizer(nlp, model, dictionary)
