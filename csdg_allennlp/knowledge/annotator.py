"""Sentences to BIO knowledge tags."""

from collections.abc import Callable, Sequence

from csdg_allennlp.doc.knowledge_tags import OTHERS, span_tags
from csdg_allennlp.doc.sentence import Sentence
from csdg_allennlp.errors import InputError
from csdg_allennlp.knowledge.index import KnowledgeIndex
from csdg_allennlp.knowledge.mentions import Mention, find_mentions

MODES = ("index", "typer", "mixed")
# A lone verb or adjective can name a feeling or a quality. As anything else it is a namesake.
_PREDICATE_TYPES = ("psychology", "attribute")
_REMEMBERED_NAMES = 1_000_000


class Annotator:
    """Types come from the `index`, from the `typer`, or `mixed`: from the typer only for names
    that the index leaves untyped or ambiguous."""

    def __init__(
        self,
        index: KnowledgeIndex,
        typer: Callable[[Sequence[str]], list[str]] | None = None,
        mode: str | None = None,
    ) -> None:
        self.index, self.typer = index, typer
        self.mode = mode or ("typer" if typer else "index")
        if self.mode not in MODES:
            raise InputError(f"the mode is one of {', '.join(MODES)}, not {mode!r}")
        if self.mode != "index" and typer is None:
            raise InputError(f"the mode {mode!r} needs a typer")
        self._typed: dict[str, str] = {}

    def tags(self, sentences: Sequence[Sentence]) -> list[list[str]]:
        """The BIO tags of each sentence's words. The sentences are left as they are."""
        found = [list(find_mentions(sentence.words, self.index)) for sentence in sentences]
        if len(self._typed) > _REMEMBERED_NAMES:
            self._typed = {}
        typed = self._typed
        if self.typer:
            asked = {m.name for mentions in found for m in mentions if self._asks_typer(m)}
            names = sorted(name for name in asked if name not in typed)
            typed.update(zip(names, self.typer(names), strict=True))
        tags = []
        for sentence, mentions in zip(sentences, found, strict=True):
            spans = []
            for mention in mentions:
                types = (typed[mention.name],) if self._asks_typer(mention) else mention.types
                if mention.is_predicate:
                    types = tuple(kind for kind in types if kind in _PREDICATE_TYPES)
                if types and types[0] != OTHERS:
                    spans.append((mention.first, mention.stop, types[0]))
            tags.append(span_tags(spans, len(sentence.words)))
        return tags

    def _asks_typer(self, mention: Mention) -> bool:
        return self.mode == "typer" or (self.mode == "mixed" and len(mention.types) != 1)

    def fill(self, sentences: Sequence[Sentence]) -> None:
        """Tag the words that have no tag yet."""
        untagged = [s for s in sentences if any(word.knowledge is None for word in s.words)]
        for sentence, tags in zip(untagged, self.tags(untagged), strict=True):
            for word, tag in zip(sentence.words, tags, strict=True):
                word.knowledge = word.knowledge or tag
