"""CSV and TSV: a record in each row to parse, and tables of results."""

import csv
import io
import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Any, BinaryIO

from csdg_allennlp.errors import InputError
from csdg_allennlp.formats.csv_rows import CsvRow, csv_rows, plain_rows, tsv_rows
from csdg_allennlp.formats.format import Format, Record, Source, attempt
from csdg_allennlp.formats.table_records import (
    ROWS_ABOVE_HEADER,
    TableRow,
    column_names,
    likely_text_columns,
    table_records,
)
from csdg_allennlp.formats.tables import (
    PLACE_COLUMNS,
    Block,
    Row,
    as_text,
    field_names,
    spooled,
    with_long_fields_once,
)

MAX_CELL_CHARACTERS = 10_000_000
_FORMULA_START = tuple("=+-@\t\r\n＝＋－＠")
# A spreadsheet reads these as numbers, not as formulas.
_NUMBER = re.compile(r"[-+]?[0-9]+(,[0-9]{3})*(\.[0-9]+)?%?")
# The columns that index `sentence`.
_OFFSET_COLUMNS = ("start", "end", "predicate_start")
_LATER_FIELDS = "other_fields"


def _read(source: Source, delimiters: str) -> Iterator[Record]:
    csv.field_size_limit(MAX_CELL_CHARACTERS)
    delimiter = _delimiter(source, delimiters)
    if source.quoting == "none":
        rows = plain_rows(source.lines, delimiter)
    elif source.quoting is None and delimiters == "\t":
        rows = tsv_rows(source.lines)
    else:
        rows = csv_rows(source.lines, delimiter)
    return table_records(map(_checked, rows), source)


def _delimiter(source: Source, delimiters: str) -> str:
    """The one that cuts the header into the most cells. No line below the header is read."""
    widest, best = 0, delimiters[0]
    readings = zip(*(csv_rows(source.peek(), one) for one in delimiters), strict=False)
    for rows in itertools.islice(readings, ROWS_ABOVE_HEADER if delimiters[1:] else 0):
        row, delimiter = max(zip(rows, delimiters, strict=True), key=lambda one: len(one[0].cells))
        if likely_text_columns(column_names(row.cells), source.text_field):
            return delimiter if len(row.cells) > 1 else best
        if len(row.cells) > widest:
            widest, best = len(row.cells), delimiter
    return best


def _checked(row: CsvRow) -> TableRow:
    line, cells, _ = row
    if '"' not in line.text:
        cells = [cell.lstrip(" ") for cell in cells]  # as the csv module has for the other rows
    return TableRow(line.file, line.number, cells, attempt(_check, row))


def _check(row: CsvRow) -> None:
    row.line.check_decoded()
    if len(row.line.text) > MAX_CELL_CHARACTERS:
        raise InputError(f"the row has over {MAX_CELL_CHARACTERS:,} characters", row.line.source)
    if row.has_stray_quote:
        cause = 'a quoted cell is not closed at its end; write a quote inside one as "", not as \\"'
        raise InputError(f"{cause}, or give --quoting none if quotes are text", row.line.source)


def _write(
    blocks: Iterable[Block], columns: dict[str, type], file: BinaryIO, is_live: bool, dialect: str
) -> None:
    blocks = with_long_fields_once(blocks)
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


def csv_text(rows: Iterable[Iterable[Any]]) -> str:
    """Rows as a CSV file that is safe to open in Excel."""
    csv.writer(text := io.StringIO()).writerows(map(_safe, rows))
    return f"\ufeff{text.getvalue()}"


def _moved(row: Row, is_offset: list[bool]) -> Row:
    return tuple(cell + 1 if moves else cell for cell, moves in zip(row, is_offset, strict=True))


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
    is_offset = [name in _OFFSET_COLUMNS for name in header[len(fields) + len(PLACE_COLUMNS) :]]
    for batch in itertools.chain([[]], batches):
        for meta, place, rows in batch:
            first = _safe([*(as_text((meta or {}).get(key)) for key in fields), *place])
            if first[-1] != place[-1]:
                # The apostrophe has moved the sentence's characters, so the offsets move too.
                first[-2] -= 1
                rows = [_moved(row, is_offset) for row in rows]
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
    return Format(name, (f".{name}",), read=read, is_table=True, write_table=write)


FORMATS = (_format("csv", ",;\t", "excel"), _format("tsv", "\t", "excel-tab"))
