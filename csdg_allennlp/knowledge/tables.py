"""The rows of name lists and of triple files, however a spreadsheet has saved them."""

import csv
import itertools
import re
from collections import Counter
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from csdg_allennlp.errors import InputError
from csdg_allennlp.graphs.files import Line
from csdg_allennlp.graphs.knowledge_tags import CATEGORIES, canonical_type

MAX_NAME_CHARACTERS = 200
FREQUENCY = re.compile(r"[0-9][0-9.,]*")
_TRIPLE_COLUMNS = ("实体", "属性", "值")
_SAMPLE_LINES, _EXAMPLES = 30, 5


@dataclass
class Report:
    """What a read skipped or could not place."""

    broken: int = 0
    examples: list[str] = field(default_factory=list)
    unmapped: Counter[str] = field(default_factory=Counter)

    def add(self, error: InputError) -> None:
        self.broken += 1
        if len(self.examples) < _EXAMPLES:
            self.examples.append(str(error))

    def lines(self) -> Iterator[str]:
        if self.broken:
            yield f"skipped {self.broken:,} broken rows, among them:"
            yield from (f"  {example}" for example in self.examples)
        if self.unmapped:
            common = ", ".join(f"{kind} ({n:,})" for kind, n in self.unmapped.most_common(10))
            yield f"types outside the 18 categories, which --mapping can merge: {common}"


class TripleHeader(NamedTuple):
    line: int
    separator: str
    # Of the entity, the attribute and the value.
    columns: tuple[int, ...]


def sampled(lines: Iterable[Line]) -> tuple[list[Line], Iterator[Line]]:
    """The first lines that are not blank, and all of those."""
    filled = (line for line in lines if line.text.strip())
    sample = list(itertools.islice(filled, _SAMPLE_LINES))
    return sample, itertools.chain(sample, filled)


def _split(text: str, separator: str | None) -> list[str]:
    """None separates at the last run of spaces, since names may hold spaces too."""
    text = text.replace("\0", "")
    if separator is None:
        return text.rsplit(None, 1)
    if '"' not in text:
        return text.split(separator)
    # Line by line, so that a stray quote cannot swallow the rows after it.
    row = text[: csv.field_size_limit()]  # only the start of a long description matters
    return next(csv.reader([row], delimiter=separator, skipinitialspace=True))


def _filled_cells(text: str, separator: str | None) -> list[str]:
    return [cell for cell in map(str.strip, _split(text, separator)) if cell]


def triple_header(sample: list[Line]) -> TripleHeader | None:
    for line, separator in itertools.product(sample, ",;\t"):
        cells = [cell.strip() for cell in _split(line.text, separator)]
        if set(cells).issuperset(_TRIPLE_COLUMNS):
            return TripleHeader(line.number, separator, tuple(map(cells.index, _TRIPLE_COLUMNS)))
    return None


def triple_rows(
    lines: Iterable[Line], header: TripleHeader, report: Report
) -> Iterator[tuple[str, str, str]]:
    (entity, attribute, value), width = header.columns, max(header.columns) + 1
    for line in lines:
        try:
            line.check_decoded()
            cells = _split(line.text, header.separator)
            if line.number < header.line:
                raise InputError("the row is above the header", line.source)
            if len(cells) < width:
                raise InputError(f"expected {width} columns, found {len(cells)}", line.source)
            if not cells[entity].strip():
                raise InputError("the entity is empty", line.source)
        except InputError as error:
            report.add(error)
            continue
        if line.number != header.line:
            yield cells[entity], cells[attribute].strip(), cells[value].strip()


def _list_separator(sample: list[Line], known: Container[str], typed: bool) -> str | None:
    """Another separator stands for the tab only where most rows end in a type or a count."""

    def is_type(cell: str) -> bool:
        return cell in known or canonical_type(cell) in CATEGORIES

    for separator in ("\t", ",", ";", "，", None):
        rows = [row for line in sample if len(row := _filled_cells(line.text, separator)) > 1]
        if not rows or (separator != "\t" and 2 * len(rows) <= len(sample)):
            continue
        values = sum(is_type(row[1]) or bool(FREQUENCY.fullmatch(row[1])) for row in rows)
        if not values and 2 * sum(is_type(row[0]) for row in rows) > len(rows):
            raise InputError("the types come first; put the names first", sample[0].source)
        if separator == "\t" or typed or 2 * values > len(rows):
            return separator
        if separator in (",", ";"):
            cause = f"rows have {separator!r} in them: separate a list's columns with tabs"
            raise InputError(f"{cause}, or give triples the header 实体,属性,值", sample[0].source)
    return "\t"


def list_rows(
    lines: Iterable[Line], report: Report, known: Container[str] = (), typed: bool = False
) -> Iterator[tuple[Line, list[str]]]:
    """A name, then its type or count if it has one. With `typed`, it must have one."""
    sample, lines = sampled(lines)
    separator = _list_separator(sample, known, typed)
    # Where most rows have two columns, a lone cell is a title or a fault, not a name.
    pairs = sum(len(_filled_cells(line.text, separator)) > 1 for line in sample)
    least = 2 if typed or 2 * pairs > len(sample) else 1
    for line in lines:
        try:
            line.check_decoded()
            cells = _filled_cells(line.text, separator)
            if not cells or not _split(line.text, separator)[0].strip():
                raise InputError("the name is empty", line.source)
            if len(cells[0]) > MAX_NAME_CHARACTERS:
                raise InputError(f"the name has over {MAX_NAME_CHARACTERS} characters", line.source)
            if not least <= len(cells) <= 2:
                raise InputError(f"expected 2 columns, found {len(cells)}", line.source)
        except InputError as error:
            report.add(error)
        else:
            yield line, cells
