"""Parquet: a record in each row to parse, and tables of results."""

import itertools
import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import PurePath
from typing import Any, BinaryIO
from urllib.parse import unquote

from csdg_allennlp.errors import InputError, require_extra
from csdg_allennlp.formats.format import Format, Record, Source
from csdg_allennlp.formats.json_format import record_sentences
from csdg_allennlp.formats.lines import open_input
from csdg_allennlp.formats.table_records import text_column
from csdg_allennlp.formats.tables import Block, Row, as_text, spooled, with_long_fields_once

_ROWS_AT_ONCE = 200
_NO_PARTITION = "__HIVE_DEFAULT_PARTITION__"
_TYPES = {str: "string", int: "int64", float: "float64", bool: "bool", object: "string"}


def _read(source: Source) -> Iterator[Record]:
    """A row's number stands for its line."""
    if source.path is None:
        raise InputError("Parquet is read from a file")
    require_extra("parquet", "Parquet")
    import pyarrow
    from pyarrow import parquet

    try:
        with open_input(source.path) as file:
            table = parquet.ParquetFile(file)
            text = text_column(table.schema_arrow.names, source.text_field, source.name)
            rows = (row for batch in table.iter_batches(_ROWS_AT_ONCE) for row in _rows_of(batch))
            partitions = _partitions(source.path)
            for number, row in enumerate(rows, 1):
                place, own = f"{source.name}:{number}", row[text] or ""
                record = {key: _plain(value) for key, value in (partitions | row).items()}
                record[text] = own.decode(errors="surrogateescape") if type(own) is bytes else own
                yield from record_sentences(record, place, text, source.join_lines)
    except (pyarrow.ArrowException, OSError) as error:
        raise InputError(f"not a readable Parquet file ({error})", source.name) from None


def _partitions(path: str) -> dict[str, str | None]:
    """The columns that Spark and Hive keep in the names of folders: `year=2024/part-0.parquet`."""
    folders = itertools.takewhile(lambda name: "=" in name, reversed(PurePath(path).parent.parts))
    pairs = (name.split("=", 1) for name in reversed(list(folders)))
    return {
        unquote(key): None if value == _NO_PARTITION else unquote(value) for key, value in pairs
    }


def _rows_of(batch: Any) -> Iterator[dict[str, Any]]:
    columns = map(_values, batch.columns)
    return (dict(zip(batch.schema.names, row, strict=True)) for row in zip(*columns, strict=True))


def _values(column: Any) -> list[Any]:
    """Arrow writes as text the times that Python cannot hold: nanoseconds, or the year 10000."""
    if "[ns" not in str(column.type):
        with suppress(OverflowError, ValueError):
            return column.to_pylist()
    return column.cast(_with_times_as_text(column.type)).to_pylist()


def _with_times_as_text(kind: Any) -> Any:
    import pyarrow
    from pyarrow import types

    if types.is_struct(kind):
        return pyarrow.struct([one.with_type(_with_times_as_text(one.type)) for one in kind])
    if types.is_map(kind):
        return pyarrow.map_(*map(_with_times_as_text, (kind.key_type, kind.item_type)))
    if types.is_nested(kind):
        return pyarrow.large_list(_with_times_as_text(kind.value_type))
    return pyarrow.string() if types.is_temporal(kind) else kind


def _plain(value: Any) -> Any:
    """The value as JSON can hold it: dates, decimals and bytes become text."""
    if value is None or isinstance(value, str | int | float):
        return value
    return json.loads(json.dumps(value, default=_as_string))


def _as_string(value: Any) -> str:
    if not isinstance(value, bytes):
        return str(value)
    try:
        return value.decode()
    except UnicodeDecodeError:
        return value.hex()


def _cell(value: Any, kind: type) -> Any:
    if value is None:
        return None
    return (as_text(value) or "").encode(errors="backslashreplace") if kind is str else kind(value)


def _write(
    blocks: Iterable[Block], columns: dict[str, type], file: BinaryIO, is_live: bool
) -> None:
    require_extra("parquet", "Parquet")
    import pyarrow
    from pyarrow import parquet

    with spooled(with_long_fields_once(blocks), columns) as (batches, fields, header):
        schema = pyarrow.schema([(name, _TYPES[kind]) for name, kind in header.items()])
        with parquet.ParquetWriter(file, schema) as writer:
            for batch in batches:
                if rows := list(_rows(batch, fields)):
                    cells = map(_column, zip(*rows, strict=True), header.values())
                    writer.write_table(pyarrow.table(list(cells), schema=schema))


def _column(cells: Row, kind: type) -> Sequence[Any]:
    """A column of several types holds text, and one of floats no whole number."""
    if kind is float:
        return [None if cell is None else float(cell) for cell in cells]
    return list(map(as_text, cells)) if kind is object else cells


def _rows(blocks: Iterable[Block], fields: dict[str, type]) -> Iterator[Row]:
    for meta, (name, *place), rows in blocks:
        own = [_cell((meta or {}).get(key), kind) for key, kind in fields.items()]
        first = (*own, _cell(name, str), *place)
        yield from ((*first, *row) for row in rows)


FORMATS = (Format("parquet", (".parquet",), read=_read, is_table=True, write_table=_write),)
