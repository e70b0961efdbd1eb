"""The kinds of input file as records to parse."""

from collections.abc import Iterable, Iterator

from csdg_allennlp.errors import InputError
from csdg_allennlp.graphs.files import Line, read_lines
from csdg_allennlp.graphs.json_format import from_json
from csdg_allennlp.graphs.readers import Record, conll_records, json_records, structured_kind
from csdg_allennlp.graphs.sentence import Sentence
from csdg_allennlp.pipeline.parser import split_if_long, split_text

INPUT_FORMATS = ("text", "lines", "words", "conll", "jsonl")


def file_records(path: str, kind: str | None, encoding: str | None) -> Iterator[Record]:
    """A file that cannot be read is one more bad record."""
    try:
        yield from input_records(read_lines(path, encoding), kind)
    except InputError as error:
        yield error


def input_records(lines: Iterable[Line], kind: str | None) -> Iterator[Record]:
    """Without `kind`, CoNLL and JSON are known by suffix or first lines. The rest is text."""
    if kind is None:
        kind, lines = structured_kind(lines)
    if kind == "conll":
        yield from conll_records(lines)
    elif kind == "jsonl":
        for record in json_records(lines):
            yield from [record] if isinstance(record, InputError) else split_if_long(record)
    else:
        for line in lines:
            try:
                yield from _line_sentences(line, kind)
            except InputError as error:
                yield error


def _line_sentences(line: Line, kind: str | None) -> Iterable[Sentence]:
    line.check_decoded()
    text = line.text.strip()
    if kind == "words":
        return [from_json({"words": text.split()}, line.source)]
    if kind == "lines":
        return split_if_long(Sentence(text, source=line.source))
    return split_text(text, line.source)
