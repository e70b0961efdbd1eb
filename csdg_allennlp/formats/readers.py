"""Files as streams of sentences, where a bad record need not end the stream."""

import itertools
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import PurePath
from typing import TypeVar

from csdg_allennlp.doc.sentence import Sentence
from csdg_allennlp.errors import InputError
from csdg_allennlp.formats import conll
from csdg_allennlp.formats.json_files import json_values
from csdg_allennlp.formats.json_format import from_json, is_error_line
from csdg_allennlp.formats.lines import Line, StrPath, read_lines

Record = Sentence | InputError
Raw = TypeVar("Raw")
Parsed = TypeVar("Parsed")

_BY_SUFFIX = {".conll": "conll", ".conllu": "conll"} | dict.fromkeys(
    (".jsonl", ".json", ".ndjson"), "jsonl"
)
_JSON_START = re.compile(r'\s*(\[\s*)?(\{\s*($|"[^"]*"\s*:)|(?<=\[)\s*$)')


def attempt(parse: Callable[[Raw], Parsed], raw: Raw) -> Parsed | InputError:
    try:
        return parse(raw)
    except InputError as error:
        return error


def conll_records(lines: Iterable[Line]) -> Iterator[Record]:
    return (attempt(conll.parse_block, block) for block in conll.blocks(lines))


def json_records(lines: Iterable[Line], annotated: bool = False) -> Iterator[Record]:
    for value, line in json_values(lines):
        if annotated and is_error_line(value):
            continue
        parse = partial(from_json, source=line.source, annotated=annotated)
        yield value if isinstance(value, InputError) else attempt(parse, value)


def structured_kind(lines: Iterable[Line]) -> tuple[str | None, Iterator[Line]]:
    """`conll` or `jsonl` where the first line below any comments, or else the suffix, shows it.

    Also all the lines. No more are read than that needs, as a pipe may be waiting for answers.
    """
    ahead, lines = itertools.tee(lines)
    filled = (line for line in ahead if line.text.strip())
    if (first := next(filled, None)) is None:
        return None, lines
    if _JSON_START.match(first.text):
        return "jsonl", lines
    below = itertools.dropwhile(conll.is_comment, itertools.chain([first], filled))
    if any(map(conll.is_first_row, itertools.islice(below, 1))):
        return "conll", lines
    return _BY_SUFFIX.get(PurePath(first.file.lower().removesuffix(".gz")).suffix), lines


def read_sentences(
    path: StrPath | None,
    encoding: str | None = None,
    name: str | None = None,
    on_invalid: Callable[[InputError], None] | None = None,
) -> Iterator[Sentence]:
    """Read any of the three formats. A bad record raises, or goes to `on_invalid`."""
    kind, lines = structured_kind(read_lines(path, encoding, name))
    records = json_records(lines, annotated=True) if kind == "jsonl" else conll_records(lines)
    yield from worded_sentences(records, on_invalid)


def worded_sentences(
    records: Iterable[Record], on_invalid: Callable[[InputError], None] | None = None
) -> Iterator[Sentence]:
    return valid_sentences(map(_with_words, records), on_invalid)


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
