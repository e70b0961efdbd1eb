"""The parser that users call: any input, in order, with bounded memory."""

import itertools
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal, Protocol, TypeVar, overload

from csdg_allennlp.doc.faults import check_trees
from csdg_allennlp.doc.fields import size_of
from csdg_allennlp.doc.sentence import Document, Sentence
from csdg_allennlp.errors import InputError
from csdg_allennlp.formats.format import Record
from csdg_allennlp.formats.json_format import from_json
from csdg_allennlp.text.batching import chunks
from csdg_allennlp.text.records import split_if_long, split_record

if TYPE_CHECKING:  # every command imports this module, and most need no model
    from csdg_allennlp.pipeline.steps import Steps

Item = str | Sequence[str] | Mapping[str, Any] | Sentence | Document
Context = TypeVar("Context")

# How much is read ahead and sorted by length.
_CHUNK_CHARACTERS, _CHUNK_SENTENCES = 60_000, 2000
# So many characters of fields take the memory that one of text does, once it is parsed.
_FIELDS_FOR_A_CHARACTER = 200


class Engine(Protocol):
    """Runs a model's `steps` on sentences, in batches of its own choosing."""

    steps: "Steps"

    def prepare(self, sentence: Sentence) -> Any:
        """Check and tokenise a sentence, or raise `InputError`."""

    def segment(self, prepared: Sequence[Any]) -> None:
        """Fill in the words of the prepared sentences."""

    def parse(self, prepared: Sequence[Any]) -> None:
        """Fill in the words, tags and arcs of the prepared sentences."""


def document_of(item: Item) -> Document:
    """The item's sentences, still to be parsed."""
    if isinstance(item, Document):
        return replace(item, sentences=[sentence.copy() for sentence in item])
    if isinstance(item, tuple):
        raise InputError("an item is a tuple; give words as a list, or pairs with as_tuples=True")
    if isinstance(item, Sentence):
        return Document(item.text, split_if_long(item.copy()) if item.text else [], item.meta)
    key = "text" if isinstance(item, str) else "words" if isinstance(item, list) else None
    whole = from_json({key: item} if key else item)
    return Document(whole.text, split_record(whole), whole.meta)


def _pair(item: Any) -> tuple[Any, Any]:
    if not isinstance(item, tuple | list) or len(item) != 2:
        raise InputError("with as_tuples, each item is a pair: (text, context)")
    return item[0], item[1]


class Parser:
    """Turns text, words or records into documents. It is safe to share between threads."""

    def __init__(self, engine: Engine) -> None:
        self.engine = engine

    def __call__(self, item: Item) -> Document:
        """Parse text, which is split into sentences, a list of words or a JSON record."""
        return next(self.pipe([list(item) if isinstance(item, tuple) else item]))

    @overload
    def pipe(
        self, items: Iterable[Item], *, as_tuples: Literal[False] = False
    ) -> Iterator[Document]: ...

    @overload
    def pipe(
        self, items: Iterable[tuple[Item, Context]], *, as_tuples: Literal[True]
    ) -> Iterator[tuple[Document, Context]]: ...

    def pipe(self, items: Iterable[Any], *, as_tuples: bool = False) -> Iterator[Any]:
        """One document for each item, in order. A bad item raises when its turn comes.

        With `as_tuples`, (item, context) pairs give (document, context) pairs.
        """
        for result in self.try_pipe(items, as_tuples=as_tuples):
            if isinstance(own := result[0] if as_tuples else result, InputError):
                raise own
            yield result

    def segment(self, text: str) -> Document:
        """Sentences and words alone, without tags or arcs."""
        document = document_of(text)
        for sentences in chunks(document, _CHUNK_SENTENCES):
            self.engine.segment([self.engine.prepare(sentence) for sentence in sentences])
        return document

    def try_pipe(self, items: Iterable[Any], *, as_tuples: bool = False) -> Iterator[Any]:
        """Like `pipe`, but a bad item's error stands for its document, and the rest are parsed."""
        if isinstance(items, str):
            raise InputError("pipe() takes a list of texts; call the parser itself with one text")
        if not as_tuples:
            return self._documents(items)
        ahead, behind = itertools.tee(map(_pair, items))
        contexts = (context for _, context in behind)
        return zip(self._documents(item for item, _ in ahead), contexts, strict=False)

    def _documents(self, items: Iterable[Item]) -> Iterator[Document | InputError]:
        waiting: deque[tuple[Document | InputError, int]] = deque()

        def records() -> Iterator[Record]:
            for item in items:
                result: Document | InputError
                try:
                    result = document_of(item)
                    parts: Sequence[Record] = result.sentences or [Sentence("")]
                except InputError as error:
                    result, parts = error, [error]
                waiting.append((result, len(parts)))
                yield from parts

        parsed = self.parse_records(records())
        for first in parsed:
            result, count = waiting.popleft()
            own = [first, *(next(parsed) for _ in range(count - 1))]
            yield next((record for record in own if isinstance(record, InputError)), result)

    def parse_records(self, records: Iterable[Record]) -> Iterator[Record]:
        """Parse sentences in place. Errors, old and new, keep their place in the stream."""
        for chunk in read_ahead(records):
            engine, prepared = self.engine, []
            for index, record in enumerate(chunk):
                if isinstance(record, Sentence) and (record.words or record.text.strip()):
                    try:
                        record.check_length()
                        if engine.steps.settings.keeps_arcs:
                            check_trees(record)
                        prepared.append(engine.prepare(record))
                    except InputError as error:
                        error.meta, chunk[index] = record.meta, error
            engine.parse(prepared)
            del prepared
            if chunk.is_last:
                engine.steps.model.check.report()
            yield from chunk


class _Chunk(list[Record]):
    is_last = False


def read_ahead(records: Iterable[Record]) -> Iterator[_Chunk]:
    """The records in chunks to sort and parse. If the source raises, what it gave comes first."""
    chunk, size = _Chunk(), 0
    try:
        for record in records:
            chunk.append(record)
            # Empty and bad records fill a chunk too.
            size += 8 + (len(record.text) if isinstance(record, Sentence) else 0)
            fields = record.written_meta if isinstance(record, Sentence) else record.meta
            size += sum(map(size_of, (fields or {}).values())) // _FIELDS_FOR_A_CHARACTER
            if size >= _CHUNK_CHARACTERS:
                yield chunk
                chunk, size = _Chunk(), 0
    except Exception:
        yield chunk
        raise
    chunk.is_last = True
    yield chunk
