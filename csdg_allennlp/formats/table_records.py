"""From the rows of a table to records: finding the header, and the column of the text."""

import itertools
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from csdg_allennlp.errors import InputError
from csdg_allennlp.formats.format import Record, Source
from csdg_allennlp.formats.json_format import record_sentences

_TEXT_NAMES = ("text", "content", "sentence", "body", "文本", "正文", "内容", "句子")
ROWS_ABOVE_HEADER = 10


class TableRow(NamedTuple):
    """A row that is not blank. A sheet's cells may be numbers."""

    file: str
    number: int
    cells: Sequence[Any]
    fault: InputError | None = None

    @property
    def source(self) -> str:
        """Its place as messages give it."""
        return f"{self.file}:{self.number}"

    @property
    def filled(self) -> int:
        """How many of its cells are not blank."""
        return sum(not _is_blank(cell) for cell in self.cells)


def _is_blank(cell: Any) -> bool:
    return isinstance(cell, str) and not cell.strip()


def likely_text_columns(columns: Iterable[str], wanted: str | None) -> list[str]:
    """The wanted column, or without one, those that are named as text often is."""
    if wanted:
        return [name for name in columns if name == wanted]
    likely = [name for name in columns if name.lower() in _TEXT_NAMES]
    return [name for name in likely if name == "text"] or likely


def text_column(columns: Sequence[str], wanted: str | None, source: str) -> str:
    """The column that holds the text: the wanted one, or the only one with a likely name."""
    found = likely_text_columns(columns, wanted)
    if len(found) != 1:
        raise _no_text_column(columns, wanted, source)
    return found[0]


def _no_text_column(columns: Sequence[str], wanted: str | None, source: str) -> InputError:
    unclear = "it is not clear which column is the text"
    cause = f"there is no column {wanted!r}" if wanted else unclear
    return InputError(f"{cause}; give --text-field one of: {', '.join(columns)}", source)


def column_names(cells: Iterable[Any]) -> list[str]:
    """A header's cells as distinct names, each on one line. A blank one is named by its place."""
    found: dict[str, None] = {}
    for position, cell in enumerate(cells, 1):
        name = re.sub(r"\s*\n\s*", " ", str(cell).strip()) or f"column_{position}"
        while name in found:
            name += f"_{position}"
        found[name] = None
    return list(found)


def _header(rows: Iterator[TableRow], wanted: str | None) -> TableRow | None:
    """The first row that names the text's column, if only titles stand above it."""
    above: list[TableRow] = []
    for row in itertools.islice((one for one in rows if one.filled), ROWS_ABOVE_HEADER):
        if row.fault:
            raise row.fault
        if likely_text_columns(column_names(row.cells), wanted):
            if all(_is_title(one, row) for one in above):
                return row
            break
        above.append(row)
    if not above:
        return None
    widest = max(above, key=lambda row: row.filled)
    raise _no_text_column(column_names(widest.cells), wanted, widest.source)


def _is_title(row: TableRow, header: TableRow) -> bool:
    """A title fills at most half as many cells. Over a lone column, a blank row must follow it."""
    if header.filled > 1:
        return 2 * row.filled <= header.filled
    return row.filled == 1 and row.number < header.number - 1


def table_records(
    rows: Iterable[TableRow], source: Source, fields: Mapping[str, Any] | None = None
) -> Iterator[Record]:
    """The sentences of each row below the header. Each record also gets the `fields`."""
    rows, wanted = iter(rows), source.text_field
    if not (header := _header(rows, wanted)):
        return
    columns = column_names(header.cells)
    text = text_column(columns, wanted, header.source)
    # Spreadsheets pad a header with blank cells. Such a column counts only where it is filled.
    named = max(at for at, cell in enumerate(header.cells, 1) if not _is_blank(cell))
    for row in rows:
        if row.fault:
            yield row.fault
        elif not all(map(_is_blank, row.cells[len(columns) :])):
            cause = f"the row has {len(row.cells)} cells, but the header {len(columns)}"
            yield InputError(f"{cause}; quote the cells that hold a delimiter", row.source)
        elif row.filled:
            cells = zip(columns, itertools.chain(row.cells, itertools.repeat("")), strict=False)
            record = {
                name: cell
                for at, (name, cell) in enumerate(cells)
                if at < named or not _is_blank(cell)
            }
            record[text] = str(record.get(text, ""))
            record = {**(fields or {}), **record}
            yield from record_sentences(record, row.source, text, source.join_lines)
