"""Excel workbooks: a record in each row of each sheet."""

import datetime
from collections.abc import Iterator
from typing import Any

from csdg_allennlp.errors import InputError, require_extra
from csdg_allennlp.formats.format import Format, Record, Source
from csdg_allennlp.formats.lines import open_input
from csdg_allennlp.formats.table_records import TableRow, table_records
from csdg_allennlp.formats.tables import LARGEST_EXACT_FLOAT


def _read(source: Source) -> Iterator[Record]:
    """A row's number stands for its line. With several sheets, records get the field `sheet`."""
    if source.path is None:
        raise InputError("a workbook is read from a file")
    require_extra("excel", "Reading a workbook")
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with open_input(source.path) as file, CalamineWorkbook.from_filelike(file) as book:
            sheets = [
                book.get_sheet_by_name(one, load_merged_cells=False) for one in book.sheet_names
            ]
    except CalamineError as error:
        raise InputError(f"not a readable workbook ({error})", source.name) from None
    filled = [sheet for sheet in sheets if sheet.height]
    for sheet in filled:
        numbered = enumerate(sheet.to_python(skip_empty_area=False), 1)
        rows = (TableRow(source.name, number, list(map(_plain, row))) for number, row in numbered)
        if len(filled) == 1:
            yield from table_records(rows, source)
            continue
        try:
            yield from table_records(rows, source, {"sheet": sheet.name})
        except InputError as error:
            yield InputError(f"{error} (in the sheet {sheet.name!r})")


def _plain(cell: Any) -> Any:
    """The value as JSON can hold it. Excel stores a whole number as a float."""
    if isinstance(cell, float) and cell.is_integer() and abs(cell) <= LARGEST_EXACT_FLOAT:
        return int(cell)
    return (
        str(cell) if isinstance(cell, datetime.date | datetime.time | datetime.timedelta) else cell
    )


FORMATS = (Format("xlsx", (".xlsx",), read=_read, is_table=True),)
