"""Files as streams of sentences, where a bad record need not end the stream."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from csdg_allennlp.errors import InputError
from csdg_allennlp.graphs import conll
from csdg_allennlp.graphs.files import Line, StrPath, read_lines
from csdg_allennlp.graphs.json_format import from_json, load_json
from csdg_allennlp.graphs.sentence import Sentence

Record = Sentence | InputError
Raw = TypeVar("Raw")
Parsed = TypeVar("Parsed")


def attempt(parse: Callable[[Raw], Parsed], raw: Raw) -> Parsed | InputError:
    try:
        return parse(raw)
    except InputError as error:
        return error


def conll_records(lines: Iterable[Line]) -> Iterator[Record]:
    return (attempt(conll.parse_block, block) for block in conll.blocks(lines))


def jsonl_records(lines: Iterable[Line], annotated: bool = False) -> Iterator[Record]:
    def parse(line: Line) -> Sentence:
        line.check_decoded()
        return from_json(load_json(line.text, line.source), line.source, annotated)

    return (attempt(parse, line) for line in lines if line.text.strip())


def first_text(lines: Iterable[Line]) -> tuple[str, Iterator[Line]]:
    """The first line that is not blank, and all the lines."""
    ahead, lines = itertools.tee(lines)
    return next((line.text.strip() for line in ahead if line.text.strip()), ""), lines


def read_sentences(
    path: StrPath | None,
    encoding: str | None = None,
    name: str | None = None,
    on_invalid: Callable[[InputError], None] | None = None,
) -> Iterator[Sentence]:
    """Read any of the three formats. A bad record raises, or goes to `on_invalid`."""
    first, lines = first_text(read_lines(path, encoding, name))
    records = jsonl_records(lines, True) if first.startswith("{") else conll_records(lines)
    yield from valid_sentences(map(_with_words, records), on_invalid)


def _with_words(record: Record) -> Record:
    if isinstance(record, Sentence) and record.text.strip() and not record.words:
        return InputError('the record has no "words"; parse it first', record.source)
    return record


def valid_sentences(
    records: Iterable[Record], on_invalid: Callable[[InputError], None] | None
) -> Iterator[Sentence]:
    for record in records:
        if isinstance(record, Sentence):
            yield record
        elif on_invalid:
            on_invalid(record)
        else:
            raise record
