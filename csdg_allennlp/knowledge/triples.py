"""Files of (entity, attribute, value) rows, as OwnThink's is."""

import itertools
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from csdg_allennlp.errors import InputError
from csdg_allennlp.formats.csv_rows import csv_rows, split_line
from csdg_allennlp.formats.lines import Line
from csdg_allennlp.formats.name_lists import Report

_COLUMNS = ("实体", "属性", "值")


class TripleHeader(NamedTuple):
    """Where a file of triples has its header, and how it lays out its columns."""

    line: int
    delimiter: str
    # Of the entity, the attribute and the value.
    columns: tuple[int, ...]


def triple_header(sample: list[Line]) -> TripleHeader | None:
    """The header among a file's first lines, or None if the file holds no triples."""
    for line, delimiter in itertools.product(sample, ",;\t"):
        cells = [cell.strip() for cell in split_line(line.text, delimiter)]
        if set(cells).issuperset(_COLUMNS):
            return TripleHeader(line.number, delimiter, tuple(map(cells.index, _COLUMNS)))
    return None


def triple_rows(
    lines: Iterable[Line], header: TripleHeader, report: Report
) -> Iterator[tuple[str, str, str]]:
    """Each (entity, attribute, value). Broken rows go to the report."""
    (entity, attribute, value), width = header.columns, max(header.columns) + 1
    for line, cells, _ in csv_rows(lines, header.delimiter):
        try:
            line.check_decoded()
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
