"""Flat tables as CSV, TSV and Parquet."""

import csv
import io
import itertools
import json
import marshal
import re
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from typing import IO, Any, BinaryIO

from csdg_allennlp.errors import require_extra
from csdg_allennlp.frames.tables import PLACE_COLUMNS, Row

# One sentence's record fields, its place, and its rows.
Block = tuple[dict[str, Any] | None, Row, list[Row]]

_FORMULA_START = tuple("=+-@\t\r\n＝＋－＠")
_NUMBER = re.compile(r"[-+]?[0-9]+(\.[0-9]+)?")
_SENTENCES_AT_ONCE = 2000
_LATER_FIELDS = "other_fields"


def write_table(
    blocks: Iterable[Block], columns: dict[str, type], file: BinaryIO, kind: str, is_live: bool
) -> None:
    """`kind` is `csv`, `tsv` or `parquet`.

    The header needs every record's fields, so the rows wait in a temporary file. A live table
    cannot wait: it has the first record's fields, and one column for any that come later.
    """
    own = PLACE_COLUMNS | columns
    if kind == "parquet":
        require_extra("parquet", "Parquet")
    elif is_live:
        _write_live(blocks, own, file, kind)
        return
    with tempfile.TemporaryFile() as spool:
        fields = _spool(blocks, spool)
        header = dict(zip(_names(fields, own), fields.values(), strict=True)) | own
        if kind == "parquet":
            _write_parquet(_unspool(spool), fields, header, file)
        else:
            _write_csv(_unspool(spool), list(fields), list(header), file, kind)


def _spool(blocks: Iterable[Block], spool: IO[bytes]) -> dict[str, type]:
    """Return the records' fields, each with the one type that holds all its values."""
    kinds: dict[str, set[type]] = {}
    blocks = iter(blocks)
    while batch := list(itertools.islice(blocks, _SENTENCES_AT_ONCE)):
        for meta, _, _ in batch:
            for key, value in (meta or {}).items():
                is_huge = type(value) is int and abs(value) >= 2**63
                kinds.setdefault(key, set()).add(str if is_huge else type(value))
        packed = marshal.dumps(batch)
        spool.write(len(packed).to_bytes(8) + packed)
    return {key: _common_type(own - {type(None)}) for key, own in kinds.items()}


def _common_type(kinds: set[type]) -> type:
    if kinds in ({int}, {bool}):
        return kinds.pop()
    return float if kinds and kinds <= {int, float} else str


def _unspool(spool: IO[bytes]) -> Iterator[list[Block]]:
    spool.seek(0)
    while size := int.from_bytes(spool.read(8)):
        yield marshal.loads(spool.read(size))


def _names(fields: Iterable[str], taken: Iterable[str]) -> list[str]:
    """A field that is named like one of our columns gets `meta_` before it."""
    names, fields, taken = [], list(fields), set(taken)
    for name in fields:
        if name in taken:
            while name in taken or name in fields:
                name = f"meta_{name}"
        names.append(name)
        taken.add(name)
    return names


def _as_text(value: Any) -> str | None:
    return value if value is None or type(value) is str else json.dumps(value, ensure_ascii=False)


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
    kind: str,
) -> None:
    """With the byte order mark that Excel needs to read UTF-8."""
    text = io.StringIO("\ufeff")
    text.seek(1)
    writer = csv.writer(text, "excel-tab" if kind == "tsv" else "excel")
    writer.writerow(_safe(header))
    for batch in itertools.chain([[]], batches):
        for meta, place, rows in batch:
            first = _safe([*(_as_text((meta or {}).get(key)) for key in fields), *place])
            writer.writerows([first + _safe(row) for row in rows])
        file.write(text.getvalue().encode(errors="backslashreplace"))
        file.flush()
        text.seek(0)
        text.truncate()


def _write_live(blocks: Iterable[Block], own: dict[str, type], file: BinaryIO, kind: str) -> None:
    ahead, blocks = itertools.tee(blocks)
    first = next(ahead, (None,))[0]
    del ahead
    known = list(first or ())
    later = [] if first is None else _names([_LATER_FIELDS], known)

    def regrouped(meta: dict[str, Any]) -> dict[str, Any]:
        rest = {key: value for key, value in meta.items() if key not in known}
        return meta | dict.fromkeys(later, rest or None)

    batches = ([(regrouped(meta or {}), place, rows)] for meta, place, rows in blocks)
    _write_csv(batches, known + later, [*_names(known + later, own), *own], file, kind)


def _write_parquet(
    batches: Iterable[list[Block]], fields: dict[str, type], header: dict[str, type], file: BinaryIO
) -> None:
    import pyarrow
    from pyarrow import parquet

    types = {str: "string", int: "int64", float: "float64", bool: "bool"}
    schema = pyarrow.schema([(name, types[kind]) for name, kind in header.items()])

    def cell(value: Any, kind: type) -> Any:
        if value is None or kind is not str:
            return None if value is None else kind(value)
        return (_as_text(value) or "").encode(errors="backslashreplace")

    with parquet.ParquetWriter(file, schema) as writer:
        for batch in batches:
            table: list[Row] = []
            for meta, (name, *place), rows in batch:
                own = [cell((meta or {}).get(key), kind) for key, kind in fields.items()]
                first = (*own, cell(name, str), *place)
                table += [(*first, *row) for row in rows]
            if table:
                writer.write_table(pyarrow.table(list(zip(*table, strict=True)), schema=schema))
