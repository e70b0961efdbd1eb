"""The types that every reader, parser and writer shares."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from operator import attrgetter
from typing import TYPE_CHECKING, Any, NamedTuple

from csdg_allennlp.doc.knowledge_tags import TypedSpan, tagged_spans
from csdg_allennlp.doc.values import VALUED_TYPES, Value, value_of
from csdg_allennlp.errors import InputError

if TYPE_CHECKING:
    import networkx

    from csdg_allennlp.frames.frame import Frame

MAX_WORDS = 1000
_FIRST_CJK = "\u2e80"
_START, _END = attrgetter("start"), attrgetter("end")


class Arc(NamedTuple):
    """An arc into a word. `head` is a word id, or 0 for the root."""

    head: int
    label: str
    # That there is an arc, whatever its label; and that head and label are both right.
    probability: float | None = None
    confidence: float | None = None


class Entity(NamedTuple):
    """A name, a time or an amount. `start` and `end` index the sentence's text."""

    text: str
    type: str
    start: int
    end: int
    words: list[Word]
    # A number, or for a time an ISO 8601 string. None where the text does not settle it.
    value: Value = None
    currency: str | None = None

    def to_json(self) -> dict[str, Any]:
        """The entity as it stands in a JSON sentence."""
        record = {"text": self.text, "type": self.type, "start": self.start, "end": self.end}
        if self.type in VALUED_TYPES:
            record["value"] = self.value
        if self.type == "money":
            record["currency"] = self.currency
        return record


class Origin(NamedTuple):
    """The file and the line that a sentence's text came from."""

    file: str
    line: int


class Spelling(NamedTuple):
    """A CoNLL-U row's cells, which are written again for as long as the word agrees with them."""

    feats: str
    head: str
    label: str
    deps: str
    graph: tuple[Arc, ...]


@dataclass(slots=True)
class Word:
    """A word with its tags and arcs. `start` and `end` index the sentence's text by code point."""

    id: int
    form: str
    start: int = 0
    end: int = 0
    pos: str | None = None
    knowledge: str | None = None
    heads: list[Arc] = field(default_factory=list)
    # CoNLL columns that the parsers pass through. None is the form, the POS, "_" and "_".
    lemma: str | None = None
    xpos: str | None = None
    feats: str | None = None
    misc: str | None = None
    spelling: Spelling | None = field(default=None, repr=False, compare=False)
    # The event layer. A predicate has its modality in `event`. `understood` has an arc from each
    # predicate whose subject or object this word is, though the graph has no such arc.
    event: str | None = None
    negated: bool = False
    understood: tuple[Arc, ...] = ()

    @property
    def arc_spelling(self) -> Spelling | None:
        """The row that `heads` was read from, unless they have changed since."""
        spelling = self.spelling
        return spelling if spelling and spelling.graph == tuple(self.heads) else None

    @property
    def tree_arc(self) -> Arc | None:
        """The word's arc in the primary tree: HEAD and DEPREL where read, else its first arc."""
        if (spelling := self.arc_spelling) and spelling.head != "_":
            return Arc(int(spelling.head), spelling.label)
        return self.heads[0] if self.heads else None

    def to_json(self) -> dict[str, Any]:
        """The word as it stands in a JSON sentence."""
        record = {
            "id": self.id,
            "form": self.form,
            "start": self.start,
            "end": self.end,
            "pos": self.pos,
            "knowledge": self.knowledge,
            "heads": _arcs_json(self.heads),
        }
        if self.event:
            record["event"], record["negated"] = self.event, self.negated
        if self.understood:
            record["understood"] = _arcs_json(self.understood)
        if self.lemma is not None:
            record["lemma"] = self.lemma
        if self.xpos is not None:
            record["xpos"] = self.xpos
        if self.feats is not None:
            record["feats"] = self.feats
        if self.misc not in (None, "_"):
            record["misc"] = self.misc
        return record


@dataclass(slots=True)
class Sentence:
    """A text with any of these layers: words, their tags, their arcs, names and events."""

    text: str
    words: list[Word] = field(default_factory=list)
    # Where `text` starts in the text that was split into sentences.
    offset: int = 0
    # Character spans with their types, in order. None where names are not marked.
    names: list[TypedSpan] | None = None
    # The record's other fields, and the place in the user's input, for sentences from a file.
    meta: dict[str, Any] | None = None
    origin: Origin | None = field(default=None, compare=False)
    # A teacher's probabilities, as `formats.soft_targets` lays them out.
    soft: dict[str, list[Any]] | None = field(default=None, repr=False, compare=False)
    # The white space up to the next sentence of its text, if there is one.
    space_after: str | None = field(default=None, repr=False, compare=False)
    treebank: str | None = field(default=None, repr=False, compare=False)
    # The file and line that it was just read from, for messages.
    source: str = field(default="", repr=False, compare=False)
    # CoNLL-U comments, multiword tokens and empty nodes, each after so many words.
    other_lines: list[tuple[int, str]] = field(default_factory=list, repr=False, compare=False)
    # Whether the words carry the event layer. If so, a word without an `event` is no predicate.
    marks_events: bool = False
    # The date of the text, which completes the values of times such as 去年.
    reference_date: date | None = None
    # After a record's first sentence: those of its fields that are short enough to write again.
    repeated_meta: dict[str, Any] | None = field(default=None, repr=False, compare=False)

    @classmethod
    def from_words(cls, words: list[Word], text: str | None = None, source: str = "") -> Sentence:
        """Set the words' offsets in `text`, or in their joined forms where it does not fit."""
        if text is None or not _align(words, text):
            text = _join(word.form for word in words)
            _align(words, text)
        return cls(text, words, source=source)

    def copy(self) -> Sentence:
        """A sentence whose words and arcs can change without changing this one's."""
        return replace(self, words=[replace(word, heads=word.heads[:]) for word in self.words])

    def clear_graph(self) -> None:
        """Remove the arcs, the columns that they were read from, and the event layer."""
        for word in self.words:
            word.heads, word.spelling = [], None
            word.event, word.negated, word.understood = None, False, ()
        self.marks_events = False

    @property
    def written_meta(self) -> dict[str, Any] | None:
        """The fields that files hold for this sentence. Long ones go with a record's first."""
        return self.meta if self.repeated_meta is None else self.repeated_meta

    @property
    def has_arcs(self) -> bool:
        """Whether any word has a head."""
        return any(word.heads for word in self.words)

    def check_length(self) -> None:
        """Refuse a sentence of more than `MAX_WORDS` words."""
        if len(self.words) > MAX_WORDS:
            cause = f"the sentence has {len(self.words):,} words; the limit is {MAX_WORDS:,}"
            raise InputError(cause, self.source)

    @property
    def root(self) -> Word | None:
        """The first word whose head is the root, or None."""
        return next((word for word, _ in self.dependents(0)), None)

    def heads(self, word: Word | int) -> list[tuple[Word | None, Arc]]:
        """The heads of a word or word id. The root is None."""
        arcs = (self.words[word - 1] if isinstance(word, int) else word).heads
        return [(self.words[arc.head - 1] if arc.head else None, arc) for arc in arcs]

    def dependents(self, word: Word | int) -> list[tuple[Word, Arc]]:
        """The dependents of a word or word id, each with its arc."""
        head = word if isinstance(word, int) else word.id
        return [(other, arc) for other in self.words for arc in other.heads if arc.head == head]

    @property
    def entities(self) -> list[Entity]:
        """The names, or where there is no such layer, the spans of the knowledge tags."""
        spans = knowledge_spans(self.words) if self.names is None else self.names
        entities = []
        for start, end, kind in spans:
            text, words = self.text[start:end], self.words_between(start, end)
            value = value_of(text, kind, self.reference_date)
            entities.append(Entity(text, kind, start, end, words, *value))
        return entities

    @property
    def frames(self) -> list[Frame]:
        """Each predicate with its roles, worked out from the graph and events on every call."""
        from csdg_allennlp.frames.view import frames_of

        return frames_of(self)

    def words_between(self, start: int, end: int) -> list[Word]:
        """The words that hold any of these characters."""
        first = bisect_right(self.words, start, key=_END)
        return self.words[first : bisect_left(self.words, end, key=_START)]

    def to_json(self) -> dict[str, Any]:
        """The sentence as `csdg parse --output jsonl` writes it."""
        record: dict[str, Any] = {
            "text": self.text,
            "words": [word.to_json() for word in self.words],
        }
        if self.names is not None:
            record["entities"] = [entity.to_json() for entity in self.entities]
        if self.reference_date:
            record["reference_date"] = self.reference_date.isoformat()
        if self.marks_events:
            record["marks_events"] = True
        if self.origin:
            record |= {"file": self.origin.file, "line": self.origin.line}
        if self.origin or self.offset:
            record["offset"] = self.offset
        if meta := self.written_meta:
            record["meta"] = meta
        return record

    def to_networkx(self) -> networkx.DiGraph:
        """Nodes are word ids, with 0 for the root. Edges run from head to dependent."""
        import networkx

        graph = networkx.DiGraph(text=self.text)
        graph.add_node(0, form="ROOT")
        for word in self.words:
            graph.add_node(word.id, form=word.form, pos=word.pos, knowledge=word.knowledge)
            for arc in word.heads:
                graph.add_edge(
                    arc.head,
                    word.id,
                    label=arc.label,
                    probability=arc.probability,
                    confidence=arc.confidence,
                )
        return graph

    def _repr_html_(self) -> str:
        from csdg_allennlp.display.diagram import draw_figure

        return draw_figure(self)


@dataclass(slots=True)
class Document:
    """The parsed sentences of one input, in order."""

    text: str
    sentences: list[Sentence]
    meta: dict[str, Any] | None = None

    def __iter__(self) -> Iterator[Sentence]:
        return iter(self.sentences)

    def __len__(self) -> int:
        return len(self.sentences)

    def __getitem__(self, index: int) -> Sentence:
        return self.sentences[index]

    def to_json(self) -> dict[str, Any]:
        """The text and its JSON sentences, each with its offset."""
        sentences = [sentence.to_json() | {"offset": sentence.offset} for sentence in self]
        return {"text": self.text, "sentences": sentences} | (
            {"meta": self.meta} if self.meta else {}
        )

    def _repr_html_(self) -> str:
        return "".join(sentence._repr_html_() for sentence in self)


def _arcs_json(arcs: Iterable[Arc]) -> list[dict[str, Any]]:
    return [
        {"head": head, "label": label, "probability": probability, "confidence": confidence}
        for head, label, probability, confidence in arcs
    ]


def knowledge_spans(words: Sequence[Word]) -> list[TypedSpan]:
    """The characters that the words' knowledge tags cover."""
    return character_spans(words, tagged_spans([word.knowledge for word in words]))


def character_spans(words: Sequence[Word], spans: Iterable[TypedSpan]) -> list[TypedSpan]:
    """Spans of words as spans of characters."""
    return [(words[first].start, words[stop - 1].end, kind) for first, stop, kind in spans]


def _join(forms: Iterable[str]) -> str:
    """Chinese words touch; words of spaced scripts get a space."""
    parts: list[str] = []
    for form in forms:
        if parts and parts[-1][-1] < _FIRST_CJK and form[0] < _FIRST_CJK and form[0].isalnum():
            parts.append(" ")
        parts.append(form)
    return "".join(parts)


def _align(words: Sequence[Word], text: str) -> bool:
    position = 0
    for word in words:
        while not text.startswith(word.form, position):
            if not text[position : position + 1].isspace():
                return False
            position += 1
        word.start = position
        word.end = position = position + len(word.form)
    return True


def marked_types(sentences: Iterable[Sentence]) -> frozenset[str]:
    """A corpus is taken to mark every name of the types that occur in it, and no others."""
    return frozenset(kind for sentence in sentences for *_, kind in sentence.names or ())
