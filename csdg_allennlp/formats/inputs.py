"""The kinds of input file as records to parse, each with where it came from."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

from csdg_allennlp.doc.sentence import Sentence
from csdg_allennlp.errors import InputError
from csdg_allennlp.formats import wrapped_lines
from csdg_allennlp.formats.json_files import json_values
from csdg_allennlp.formats.json_format import from_json, from_text_field
from csdg_allennlp.formats.lines import Line, read_lines
from csdg_allennlp.formats.provenance import origin_of
from csdg_allennlp.formats.readers import Record, conll_records, structured_kind
from csdg_allennlp.formats.table_inputs import csv_table_rows, parquet_rows
from csdg_allennlp.pipeline.parser import split_if_long, split_record

INPUT_FORMATS = ("text", "lines", "words", "conll", "jsonl", "csv", "tsv", "parquet")
_TABLES = {".csv": "csv", ".tsv": "tsv", ".parquet": "parquet"}


@dataclass(frozen=True)
class Input:
    """Without `kind`, tables are known by suffix, and CoNLL and JSON by that or the first lines."""

    kind: str | None = None
    encoding: str | None = None
    text_field: str | None = None
    join_lines: bool = False

    def file_records(self, path: str, name: str | None = None) -> Iterator[Record]:
        """A file that cannot be read is one more bad record. `name` is what records call it."""
        suffix = PurePath(path.lower().removesuffix(".gz")).suffix
        kind = self.kind or _TABLES.get(suffix)
        try:
            if kind == "parquet":
                for value, number, field in parquet_rows(path, self.text_field):
                    yield from _placed(_split(value, f"{name or path}:{number}", field))
            else:
                yield from self.records(read_lines(path, self.encoding, name), kind)
        except InputError as error:
            error.is_whole_file = True
            yield error

    def records(self, lines: Iterable[Line], kind: str | None = None) -> Iterator[Record]:
        kind = kind or self.kind
        if kind is None:
            kind, lines = structured_kind(lines)
        return _placed(self._records(lines, kind))

    def _records(self, lines: Iterable[Line], kind: str | None) -> Iterator[Record]:
        if kind == "conll":
            yield from conll_records(lines)
        elif kind == "jsonl":
            for value, line in json_values(lines):
                yield from _split(value, line.source, self.text_field)
        elif kind in ("csv", "tsv"):
            for row in csv_table_rows(lines, self.text_field, kind):
                yield from _split(*row)
        elif self.text_field or kind == "parquet":
            raise InputError("it is read as plain text, which has no fields; give --input")
        else:
            is_joined = self.join_lines and kind in (None, "text")
            for run in wrapped_lines.paragraphs(lines) if is_joined else ([one] for one in lines):
                yield from _text_records(run, kind)


def _placed(records: Iterable[Record]) -> Iterator[Record]:
    for record in records:
        if isinstance(record, Sentence) and record.origin is None:
            record.origin = origin_of(record.source)
        yield record


def _split(value: Any, source: str, text_field: str | None) -> Iterable[Record]:
    if isinstance(value, InputError):
        return [value]
    try:
        sentence = (
            from_text_field(value, text_field, source) if text_field else from_json(value, source)
        )
    except InputError as error:
        return [error]
    return split_record(sentence) or [sentence]


def _text_records(lines: list[Line], kind: str | None) -> Iterator[Record]:
    """A sentence's offset is its column in the line where it starts."""
    try:
        for line in lines:
            line.check_decoded()
        if kind == "words":
            yield from_json({"words": lines[0].text.split()}, lines[0].source)
            return
    except InputError as error:
        yield error
        return
    text, starts = wrapped_lines.join(lines) if lines[1:] else (lines[0].text.strip(), [0])
    indents = [len(line.text) - len(line.text.lstrip()) if text else 0 for line in lines]
    for sentence in (split_if_long if kind == "lines" else split_record)(Sentence(text)):
        index = bisect_right(starts, sentence.offset) - 1
        sentence.offset += indents[index] - starts[index]
        sentence.source = lines[index].source
        yield sentence
