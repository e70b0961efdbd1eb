"""The five kinds of input file as records to parse."""

import re
from collections.abc import Iterable, Iterator
from pathlib import PurePath

from csdg_allennlp.errors import InputError
from csdg_allennlp.graphs.files import Line
from csdg_allennlp.graphs.json_format import from_json
from csdg_allennlp.graphs.readers import Record, conll_records, first_text, jsonl_records
from csdg_allennlp.graphs.sentence import Sentence
from csdg_allennlp.pipeline.parser import split_if_long, split_text

INPUT_FORMATS = ("text", "lines", "words", "conll", "jsonl")
_BY_SUFFIX = {".conll": "conll", ".conllu": "conll", ".jsonl": "jsonl"}
_CONLL_START = re.compile(r"1(-\d+)?(\t[^\t]+){9}|# (sent_id|text|newdoc|global\.columns)\b.*")
_JSON_START = re.compile(r'\{.*"(text|words)"\s*:')


def input_records(lines: Iterable[Line], kind: str | None, name: str = "") -> Iterator[Record]:
    """Without `kind`, CoNLL and JSON are known by suffix or first line. The rest is text."""
    first, lines = first_text(lines)
    kind = kind or _BY_SUFFIX.get(PurePath(name).suffix.lower())
    if kind == "conll" or (kind is None and _CONLL_START.fullmatch(first)):
        yield from conll_records(lines)
    elif kind == "jsonl" or (kind is None and _JSON_START.match(first)):
        for record in jsonl_records(lines):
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
