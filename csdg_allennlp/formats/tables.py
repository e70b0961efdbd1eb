"""What the writers of tables share: the records' fields, and the header."""

import json
import marshal
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import IO, Any, NamedTuple

from csdg_allennlp.doc.fields import repeated_fields, size_of
from csdg_allennlp.doc.sentence import Sentence

Row = tuple[Any, ...]
# One sentence's record fields, its place, and its rows.
Block = tuple[dict[str, Any] | None, Row, list[Row]]

# A table starts with the record's own fields, then these. `start` and `end` index `sentence`.
PLACE_COLUMNS = {"file": str, "line": int, "offset": int, "sentence": str}
LARGEST_EXACT_FLOAT = 2**53
# A batch ends at either of these: blocks, or characters of their fields.
_BLOCKS_AT_ONCE, _CHARACTERS_AT_ONCE = 2000, 4_000_000


def block_of(sentence: Sentence, rows: list[Row]) -> Block:
    """A sentence's rows, with what stands before each of them."""
    file, line = sentence.origin or (None, None)
    return sentence.written_meta, (file, line, sentence.offset, sentence.text), rows


def with_long_fields_once(blocks: Iterable[Block]) -> Iterator[Block]:
    """The blocks with a record's long fields, which its first sentence has, in its first row."""
    waiting: Block | None = None
    for meta, place, rows in blocks:
        repeated = repeated_fields(meta)
        if repeated is not meta:
            waiting = meta, place, []
        elif waiting and (waiting[1][:2] != place[:2] or place[2] <= waiting[1][2]):
            waiting = None  # another record, and that one had no rows
        if waiting and rows:
            yield waiting[0], place, rows[:1]
            waiting, rows = None, rows[1:]
        yield repeated, place, rows


class SpooledTable(NamedTuple):
    """A table whose records have all been seen."""

    batches: Iterator[list[Block]]
    # The records' fields, and then all columns, each with the type of its values.
    fields: dict[str, type]
    header: dict[str, type]


@contextmanager
def spooled(blocks: Iterable[Block], columns: dict[str, type]) -> Iterator[SpooledTable]:
    """The header needs every record's fields, so the rows wait in a temporary file."""
    own = PLACE_COLUMNS | columns
    with tempfile.TemporaryFile() as spool:
        fields = _spool(blocks, spool)
        header = dict(zip(field_names(fields, own), fields.values(), strict=True)) | own
        yield SpooledTable(_unspool(spool), fields, header)


def _spool(blocks: Iterable[Block], spool: IO[bytes]) -> dict[str, type]:
    """Return the records' fields, each with the one type that holds all its values."""
    kinds: dict[str, set[type]] = {}
    inexact: set[str] = set()  # fields with a whole number that a float would round
    for batch in _batches(blocks):
        for meta, _, _ in batch:
            for key, value in (meta or {}).items():
                is_huge = type(value) is int and abs(value) >= 2**63
                kinds.setdefault(key, set()).add(str if is_huge else type(value))
                if type(value) is int and abs(value) > LARGEST_EXACT_FLOAT:
                    inexact.add(key)
        packed = marshal.dumps(batch)
        spool.write(len(packed).to_bytes(8) + packed)
    return {key: _common_type(own - {type(None)}, key in inexact) for key, own in kinds.items()}


def _batches(blocks: Iterable[Block]) -> Iterator[list[Block]]:
    batch, size = [], 0
    for block in blocks:
        batch.append(block)
        size += sum(map(size_of, (block[0] or {}).values()))
        if len(batch) == _BLOCKS_AT_ONCE or size > _CHARACTERS_AT_ONCE:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _common_type(kinds: set[type], is_inexact: bool) -> type:
    if kinds in ({int}, {bool}):
        return kinds.pop()
    return float if kinds and kinds <= {int, float} and not is_inexact else str


def _unspool(spool: IO[bytes]) -> Iterator[list[Block]]:
    spool.seek(0)
    while size := int.from_bytes(spool.read(8)):
        yield marshal.loads(spool.read(size))


def field_names(fields: Iterable[str], taken: Iterable[str]) -> list[str]:
    """The fields' columns. One that is named like an earlier column gets `meta_` before it.

    Case makes no difference, as it makes none to a database.
    """
    names, fields = [], list(fields)
    used, wanted = {name.casefold() for name in taken}, {name.casefold() for name in fields}
    for name in fields:
        if name.casefold() in used:
            while name.casefold() in used or name.casefold() in wanted:
                name = f"meta_{name}"
        names.append(name)
        used.add(name.casefold())
    return names


def as_text(value: Any) -> str | None:
    """A field's value for a column of text. What is no string becomes JSON."""
    return value if value is None or type(value) is str else json.dumps(value, ensure_ascii=False)
