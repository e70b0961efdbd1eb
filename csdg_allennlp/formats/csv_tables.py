"""CSV and TSV: a record in each row to parse, and tables of results."""

import csv
import io
import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Any, BinaryIO

from csdg_allennlp.errors import InputError
from csdg_allennlp.formats.csv_rows import csv_rows, split_line
from csdg_allennlp.formats.format import Format, Record, Source
from csdg_allennlp.formats.json_format import record_sentences
from csdg_allennlp.formats.lines import Line
from csdg_allennlp.formats.tables import (
    PLACE_COLUMNS,
    Block,
    as_text,
    field_names,
    spooled,
    text_column,
)

_LINES_ABOVE_HEADER = 10
MAX_CELL_CHARACTERS = 10_000_000
_FORMULA_START = tuple("=+-@\t\r\n＝＋－＠")
_NUMBER = re.compile(r"[-+]?[0-9]+(\.[0-9]+)?")
_LATER_FIELDS = "other_fields"


def _distinct(names: Iterable[str]) -> list[str]:
    found: dict[str, None] = {}
    for position, name in enumerate(map(str.strip, names), 1):
        name = name or f"column_{position}"
        while name in found:
            name += f"_{position}"
        found[name] = None
    return list(found)


def _header(
    lines: Iterator[Line], wanted: str | None, delimiters: str
) -> tuple[list[str], str, str]:
    """The columns, the text's and the delimiter. Titles may stand above the header."""
    refusals = []
    for line in itertools.islice((one for one in lines if one.text.strip()), _LINES_ABOVE_HEADER):
        line.check_decoded()
        delimiter = max(delimiters, key=lambda one: len(split_line(line.text, one)))
        columns = _distinct(split_line(line.text.rstrip(f"{delimiter} "), delimiter))
        try:
            return columns, text_column(columns, wanted, line.source), delimiter
        except InputError as error:
            refusals.append((len(columns), error))
    if not refusals:
        return [], "", ","
    raise max(refusals, key=lambda refusal: refusal[0])[1]


def _read(source: Source, delimiters: str) -> Iterator[Record]:
    csv.field_size_limit(MAX_CELL_CHARACTERS)
    columns, text, delimiter = _header(source.lines, source.text_field, delimiters)
    for line, cells in csv_rows(source.lines, delimiter):
        if '"' not in line.text:
            cells = [cell.lstrip(" ") for cell in cells]  # as the csv module has for the other rows
        try:
            _check_row(line, cells, len(columns), delimiter)
        except InputError as error:
            yield error
            continue
        if any(cell.strip() for cell in cells):
            padded = itertools.chain(cells, itertools.repeat(""))
            yield from record_sentences(dict(zip(columns, padded, strict=False)), line.source, text)


def _check_row(line: Line, cells: list[str], width: int, delimiter: str) -> None:
    line.check_decoded()
    if len(line.text) > MAX_CELL_CHARACTERS:
        raise InputError(f"the row has over {MAX_CELL_CHARACTERS:,} characters", line.source)
    if any(cell.strip() for cell in cells[width:]):
        cause = f"the row has {len(cells)} cells, but the header {width}"
        raise InputError(f"{cause}; quote cells that hold {delimiter!r}", line.source)


def _write(
    blocks: Iterable[Block], columns: dict[str, type], file: BinaryIO, is_live: bool, dialect: str
) -> None:
    if is_live:
        _write_live(blocks, PLACE_COLUMNS | columns, file, dialect)
        return
    with spooled(blocks, columns) as table:
        _write_csv(table.batches, list(table.fields), list(table.header), file, dialect)


def _safe(row: Iterable[Any]) -> list[Any]:
    """An apostrophe keeps a spreadsheet from reading text as a formula."""
    return [
        f"'{cell}"
        if type(cell) is str and cell.startswith(_FORMULA_START) and not _NUMBER.fullmatch(cell)
        else cell
        for cell in row
    ]


def _write_csv(
    batches: Iterable[Sequence[Block]],
    fields: list[str],
    header: list[str],
    file: BinaryIO,
    dialect: str,
) -> None:
    """Write the header and the rows, after the byte order mark that Excel needs for UTF-8."""
    text = io.StringIO("\ufeff")
    text.seek(1)
    writer = csv.writer(text, dialect)
    writer.writerow(_safe(header))
    for batch in itertools.chain([[]], batches):
        for meta, place, rows in batch:
            first = _safe([*(as_text((meta or {}).get(key)) for key in fields), *place])
            writer.writerows([first + _safe(row) for row in rows])
        file.write(text.getvalue().encode(errors="backslashreplace"))
        file.flush()
        text.seek(0)
        text.truncate()


def _write_live(
    blocks: Iterable[Block], own: dict[str, type], file: BinaryIO, dialect: str
) -> None:
    """Rows cannot wait: the header has the first record's fields, and a column for later ones."""
    ahead, blocks = itertools.tee(blocks)
    first = next(ahead, (None,))[0]
    del ahead
    known = list(first or ())
    later = [] if first is None else field_names([_LATER_FIELDS], known)

    def regrouped(meta: dict[str, Any]) -> dict[str, Any]:
        rest = {key: value for key, value in meta.items() if key not in known}
        return meta | dict.fromkeys(later, rest or None)

    batches = ([(regrouped(meta or {}), place, rows)] for meta, place, rows in blocks)
    _write_csv(batches, known + later, [*field_names(known + later, own), *own], file, dialect)


def _format(name: str, delimiters: str, dialect: str) -> Format:
    read, write = partial(_read, delimiters=delimiters), partial(_write, dialect=dialect)
    return Format(name, (f".{name}",), read=read, write_table=write)


FORMATS = (_format("csv", ",;\t", "excel"), _format("tsv", "\t", "excel-tab"))
