"""Where a sentence came from, and its record's other fields, as CoNLL-U comments."""

import json
import re
from typing import Any

from csdg_allennlp.doc.characters import HAN
from csdg_allennlp.doc.fields import without_nan
from csdg_allennlp.doc.sentence import Origin, Sentence
from csdg_allennlp.formats.dates import date_of

_ORIGIN = re.compile(r"# origin = (.*):([0-9]{1,18}):([0-9]{1,18})")
_DATE = re.compile(r"# reference_date = (.*)")
_FIELD = re.compile(r'# meta::("(?:[^"\\]|\\.)*"|\w+) = ?(.*)')
_PLAIN_KEY = re.compile(rf"(?:(?=\w)[A-Za-z0-9_{HAN}])+")
_LINE_BREAK = re.compile("[\x85\u2028\u2029]")  # JSON escapes the others


def origin_of(source: str) -> Origin | None:
    """The origin that a `file:line` source names, or None."""
    file, _, line = source.rpartition(":")
    return Origin(file, int(line)) if file and line.isdecimal() else None


def _quoted(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return _LINE_BREAK.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def _unquoted(text: str) -> Any:
    try:
        return without_nan(json.loads(text))
    except (ValueError, RecursionError):
        return text


def _written(value: Any) -> str:
    """A string stands bare where it reads back as itself. All else is JSON."""
    is_plain = isinstance(value, str) and value.isprintable() and value == value.strip()
    return value if is_plain and value and _unquoted(value) == value else _quoted(value)


def comments(sentence: Sentence) -> dict[str, str]:
    """The values of the comments that hold a sentence's origin and fields, by key."""
    found = {}
    if origin := sentence.origin:
        found["origin"] = f"{_written(origin.file)}:{origin.line}:{sentence.offset}"
    if sentence.reference_date:
        found["reference_date"] = sentence.reference_date.isoformat()
    for key, value in (sentence.written_meta or {}).items():
        name = key if _PLAIN_KEY.fullmatch(key) else _quoted(key)
        found[f"meta::{name}"] = _written(value)
    return found


def read_comment(sentence: Sentence, line: str) -> None:
    """Set the sentence's origin or one of its fields, if the comment holds one."""
    if match := _ORIGIN.fullmatch(line):
        sentence.origin = Origin(str(_unquoted(match[1])), int(match[2]))
        sentence.offset = int(match[3])
    elif match := _DATE.fullmatch(line):
        sentence.reference_date = date_of(match[1], sentence.source)
    elif match := _FIELD.fullmatch(line):
        key = _unquoted(match[1]) if match[1][0] == '"' else match[1]
        sentence.meta = (sentence.meta or {}) | {key: _unquoted(match[2])}
