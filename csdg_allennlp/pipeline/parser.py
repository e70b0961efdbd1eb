"""The parser that users call: any input, in order, with bounded memory."""

import itertools
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Protocol

from csdg_allennlp.errors import InputError
from csdg_allennlp.graphs.json_format import from_json
from csdg_allennlp.graphs.readers import Record
from csdg_allennlp.graphs.sentence import MAX_WORDS, Document, Sentence
from csdg_allennlp.pipeline.checks import InputCheck
from csdg_allennlp.text.batching import chunks
from csdg_allennlp.text.sentences import sentence_spans

Item = str | Sequence[str] | Mapping[str, Any] | Sentence

# How much is read ahead and sorted by length.
_CHUNK_CHARACTERS, _CHUNK_SENTENCES = 60_000, 2000


class Engine(Protocol):
    check: InputCheck

    def prepare(self, sentence: Sentence) -> Any:
        """Check and tokenise a sentence, or raise `InputError`."""

    def segment(self, jobs: Sequence[Any]) -> None:
        """Fill in the words of the prepared sentences."""

    def parse(self, jobs: Sequence[Any]) -> None:
        """Fill in the words, tags and arcs of the prepared sentences."""


def split_text(text: str, source: str = "") -> Iterator[Sentence]:
    spans = itertools.chain(sentence_spans(text), [(None, None)])
    for (start, end), (following, _) in itertools.pairwise(spans):
        assert start is not None
        space = None if following is None else text[end:following]
        yield Sentence(text[start:end], offset=start, space_after=space, source=source)


def split_if_long(sentence: Sentence) -> Iterable[Sentence]:
    """Text given as one sentence stays whole, unless it could pass the word limit."""
    if sentence.words or len(sentence.text) <= MAX_WORDS or sentence.text.isspace():
        return [sentence]
    return split_text(sentence.text, sentence.source)


def _document(item: Item) -> Document:
    if isinstance(item, str):
        return Document(item, list(split_text(from_json({"text": item}).text)))
    if isinstance(item, Sentence):
        sentence = item.copy()
    else:
        sentence = from_json({"words": item} if isinstance(item, list | tuple) else item)
    return Document(sentence.text, list(split_if_long(sentence)) if sentence.text else [])


class Parser:
    """Safe to share between threads."""

    def __init__(self, engine: Engine) -> None:
        self.engine = engine

    def __call__(self, item: Item) -> Document:
        """Parse text, which is split into sentences, or one sentence as words or a JSON record."""
        return next(self.pipe([item]))

    def pipe(self, items: Iterable[Item]) -> Iterator[Document]:
        """One document for each item, in order. A bad item raises when its turn comes."""
        if isinstance(items, str):
            raise InputError("pipe() takes a list of texts; call the parser itself with one text")
        for result in self.try_pipe(items):
            if isinstance(result, InputError):
                raise result
            yield result

    def segment(self, text: str) -> Document:
        """Sentences and words alone, without tags or arcs."""
        document = _document(text)
        for sentences in chunks(document, _CHUNK_SENTENCES):
            self.engine.segment([self.engine.prepare(sentence) for sentence in sentences])
        return document

    def try_pipe(self, items: Iterable[Item]) -> Iterator[Document | InputError]:
        """Like `pipe`, but a bad item yields its error and the rest are parsed."""
        waiting: deque[tuple[Document | InputError, int]] = deque()

        def records() -> Iterator[Record]:
            for item in items:
                result: Document | InputError
                try:
                    result = _document(item)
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
        for chunk in _read_ahead(records):
            engine, jobs = self.engine, []
            for index, record in enumerate(chunk):
                if isinstance(record, Sentence) and (record.words or record.text.strip()):
                    try:
                        record.check_length()
                        jobs.append(engine.prepare(record))
                    except InputError as error:
                        chunk[index] = error
            engine.parse(jobs)
            del jobs
            if chunk.is_last:
                engine.check.report()
            yield from chunk


class _Chunk(list[Record]):
    is_last = False


def _read_ahead(records: Iterable[Record]) -> Iterator[_Chunk]:
    """Where the source raises, what it gave until then comes first."""
    chunk, size = _Chunk(), 0
    try:
        for record in records:
            chunk.append(record)
            # Empty and bad records fill a chunk too.
            size += 8 + (len(record.text) if isinstance(record, Sentence) else 0)
            if size >= _CHUNK_CHARACTERS:
                yield chunk
                chunk, size = _Chunk(), 0
    except Exception:
        yield chunk
        raise
    chunk.is_last = True
    yield chunk
