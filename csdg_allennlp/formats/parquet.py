"""Parquet: a record in each row to parse, and tables of results."""

import json
import math
from collections.abc import Iterable, Iterator
from typing import Any, BinaryIO

from csdg_allennlp.errors import InputError, require_extra
from csdg_allennlp.formats.format import Format, Record, Source
from csdg_allennlp.formats.json_format import record_sentences
from csdg_allennlp.formats.lines import open_input
from csdg_allennlp.formats.tables import Block, Row, as_text, spooled, text_column

_TYPES = {str: "string", int: "int64", float: "float64", bool: "bool"}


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
            rows = (row for batch in table.iter_batches(1000) for row in batch.to_pylist())
            for number, row in enumerate(rows, 1):
                record = {key: _plain(value) for key, value in row.items()}
                record[text] = record[text] or ""
                yield from record_sentences(record, f"{source.name}:{number}", text)
    except (pyarrow.ArrowException, OSError) as error:
        raise InputError(f"not a readable Parquet file ({error})", source.name) from None


def _plain(value: Any) -> Any:
    """The value as JSON can hold it: dates, decimals and bytes become text."""
    if isinstance(value, float) and not math.isfinite(value):
        return None
    if value is None or isinstance(value, str | int | float):
        return value
    return json.loads(json.dumps(value, default=str))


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

    with spooled(blocks, columns) as (batches, fields, header):
        schema = pyarrow.schema([(name, _TYPES[kind]) for name, kind in header.items()])
        with parquet.ParquetWriter(file, schema) as writer:
            for batch in batches:
                if rows := list(_rows(batch, fields)):
                    writer.write_table(pyarrow.table(list(zip(*rows, strict=True)), schema=schema))


def _rows(blocks: Iterable[Block], fields: dict[str, type]) -> Iterator[Row]:
    for meta, (name, *place), rows in blocks:
        own = [_cell((meta or {}).get(key), kind) for key, kind in fields.items()]
        first = (*own, _cell(name, str), *place)
        yield from ((*first, *row) for row in rows)


FORMATS = (Format("parquet", (".parquet",), read=_read, write_table=_write),)
