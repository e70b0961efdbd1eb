"""The rows of CSV, TSV and Parquet files as records."""

import csv
import itertools
import json
import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from csdg_allennlp.errors import InputError, require_extra
from csdg_allennlp.formats.csv_rows import csv_rows, split_line
from csdg_allennlp.formats.lines import Line, open_input

# A record or why it is none, its source, and the field that holds its text.
TableRow = tuple[dict[str, Any] | InputError, str, str]

_TEXT_NAMES = ("text", "content", "sentence", "body", "文本", "正文", "内容", "句子")
_LINES_ABOVE_HEADER = 10
MAX_CELL_CHARACTERS = 10_000_000


def text_column(columns: Sequence[str], wanted: str | None, source: str) -> str:
    likely = [name for name in columns if name.lower() in _TEXT_NAMES]
    found = [wanted] if wanted in columns else [] if wanted else likely
    found = [name for name in found if name == "text"] or found
    if len(found) != 1:
        cause = (
            f"there is no column {wanted!r}"
            if wanted
            else "it is not clear which column is the text"
        )
        raise InputError(f"{cause}; give --text-field one of: {', '.join(columns)}", source)
    return found[0] or ""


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


def csv_table_rows(lines: Iterable[Line], wanted: str | None, kind: str) -> Iterator[TableRow]:
    csv.field_size_limit(MAX_CELL_CHARACTERS)
    lines = iter(lines)
    columns, text, delimiter = _header(lines, wanted, "\t" if kind == "tsv" else ",;\t")
    for line, cells in csv_rows(lines, delimiter):
        if '"' not in line.text:
            cells = [cell.lstrip(" ") for cell in cells]  # as the csv module has for the other rows
        try:
            line.check_decoded()
            if len(line.text) > MAX_CELL_CHARACTERS:
                raise InputError(
                    f"the row has over {MAX_CELL_CHARACTERS:,} characters", line.source
                )
            if any(cell.strip() for cell in cells[len(columns) :]):
                cause = f"the row has {len(cells)} cells, but the header {len(columns)}"
                raise InputError(f"{cause}; quote cells that hold {delimiter!r}", line.source)
            if any(cell.strip() for cell in cells):
                yield (
                    dict(zip(columns, itertools.chain(cells, itertools.repeat("")), strict=False)),
                    line.source,
                    text,
                )
        except InputError as error:
            yield error, line.source, text


def parquet_rows(path: str, wanted: str | None) -> Iterator[TableRow]:
    """A row's number stands for its source."""
    require_extra("parquet", "Parquet")
    import pyarrow
    from pyarrow import parquet

    try:
        with open_input(path) as file:
            table = parquet.ParquetFile(file)
            text = text_column(table.schema_arrow.names, wanted, path)
            rows = (row for batch in table.iter_batches(1000) for row in batch.to_pylist())
            for number, row in enumerate(rows, 1):
                record = {key: _plain(value) for key, value in row.items()}
                yield record | {text: record[text] or ""}, str(number), text
    except (pyarrow.ArrowException, OSError) as error:
        raise InputError(f"not a readable Parquet file ({error})", path) from None


def _plain(value: Any) -> Any:
    """As JSON can hold it: dates, decimals and bytes become text."""
    if isinstance(value, float) and not math.isfinite(value):
        return None
    if value is None or isinstance(value, str | int | float):
        return value
    return json.loads(json.dumps(value, default=str))
