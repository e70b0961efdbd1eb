"""JSON files: a record on each line, or indented records, or one array of them."""

import itertools
import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from csdg_allennlp.doc.sentence import Sentence
from csdg_allennlp.errors import InputError
from csdg_allennlp.formats.format import Format, Record, Source, attempt
from csdg_allennlp.formats.json_format import from_json, is_error_line, record_sentences
from csdg_allennlp.formats.lines import Line
from csdg_allennlp.formats.provenance import origin_of

# A value or why it is none, and its file and line.
Value = tuple[Any | InputError, Line]

_SPREAD = re.compile(r"\[\s*(\{|$)|\{\s*$|\{.*[,\[{]\s*$")
_JSON_START = re.compile(r'\s*(\[\s*)?(\{\s*($|"[^"]*"\s*:)|(?<=\[)\s*$)')
_BETWEEN = re.compile(r"[\s,]*")


def load_json(line: str, source: str = "") -> Any:
    """The value of a JSON text. A fault raises `InputError`."""
    try:
        return json.loads(line)
    except (ValueError, RecursionError) as error:
        raise InputError(f"not JSON ({error})", source) from None


def json_values(lines: Iterable[Line]) -> Iterator[Value]:
    """Each value of a file, or its fault, with the line that it starts on."""
    lines = itertools.dropwhile(lambda line: not line.text.strip(), lines)
    first = next(lines, None)
    if first is None:
        return
    lines = itertools.chain([first], lines)
    if _SPREAD.match(first.text.strip()):
        held = list(itertools.islice(lines, 2))
        lines = itertools.chain(held, lines)
        # JSON lines may start with a record that was cut short.
        if first.text.lstrip()[0] == "[" or not held[-1].text.startswith("{"):
            yield from _spread_values(list(lines))
            return
    for line in lines:
        try:
            if line.text.strip():
                line.check_decoded()
                yield load_json(line.text, line.source), line
        except InputError as error:
            yield error, line


def _spread_values(lines: list[Line]) -> Iterator[Value]:
    """Values in a row, where an outermost array stands for its elements. A fault ends the file."""
    text, decoder = "\n".join(line.text for line in lines), json.JSONDecoder()
    position = counted = index = 0
    in_array = False
    while (position := _BETWEEN.match(text, position).end()) < len(text):  # type: ignore[union-attr]
        if text[position] == ("]" if in_array else "["):
            position, in_array = position + 1, not in_array
            continue
        index, counted = index + text.count("\n", counted, position), position
        try:
            value, position = decoder.raw_decode(text, position)
        except json.JSONDecodeError as error:
            line = lines[error.lineno - 1]
            yield InputError(f"not JSON ({error.msg}), so the rest is unread", line.source), line
            return
        except (ValueError, RecursionError) as error:
            yield InputError(f"not JSON ({error})", lines[index].source), lines[index]
            return
        yield value, lines[index]
    if in_array:
        yield InputError("the array is not closed; is the file whole?", lines[-1].source), lines[-1]


def _recognises(source: Source) -> bool:
    return any(_JSON_START.match(line.text) for line in source.sample(1))


def _read(source: Source) -> Iterator[Record]:
    for value, line in json_values(source.lines):
        yield from record_sentences(value, line.source, source.text_field, source.join_lines)


def _read_marked(source: Source) -> Iterator[Record]:
    for value, line in json_values(source.lines):
        if isinstance(value, InputError):
            yield value
        elif not is_error_line(value):
            yield attempt(partial(from_json, source=line.source, annotated=True), value)


def format_jsonl(sentence: Sentence, number: int = 1) -> str:
    """The sentence as a line of JSON."""
    return json.dumps(sentence.to_json(), ensure_ascii=False, check_circular=False) + "\n"


def _format_error(error: InputError) -> str:
    origin = origin_of(error.source)
    place = origin._asdict() if origin else {"file": error.source or None}
    record = {"error": str(error)} | place | ({"meta": error.meta} if error.meta else {})
    return json.dumps(record, ensure_ascii=False) + "\n"


def _as_array(lines: Iterable[str]) -> Iterator[str]:
    yield "["
    for number, line in enumerate(lines):
        yield f"{',' if number else ''}\n{line[:-1]}"
    yield "\n]\n"


_LINES = Format(
    "jsonl", (".jsonl", ".ndjson"), _recognises, _read, _read_marked, format_jsonl, _format_error
)
FORMATS = (_LINES, replace(_LINES, name="json", suffixes=(".json",), assemble=_as_array))
