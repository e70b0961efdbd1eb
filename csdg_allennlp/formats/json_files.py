"""The values of a JSON file: one on each line, or indented, or in one array."""

import itertools
import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from csdg_allennlp.errors import InputError
from csdg_allennlp.formats.lines import Line

# A value or why it is none, and its file and line.
Value = tuple[Any | InputError, Line]

_SPREAD = re.compile(r"\[\s*(\{|$)|\{\s*$|\{.*[,\[{]\s*$")
_BETWEEN = re.compile(r"[\s,]*")


def load_json(line: str, source: str = "") -> Any:
    try:
        return json.loads(line)
    except (ValueError, RecursionError) as error:
        raise InputError(f"not JSON ({error})", source) from None


def json_values(lines: Iterable[Line]) -> Iterator[Value]:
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
        if text[position] == "[]"[in_array]:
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
