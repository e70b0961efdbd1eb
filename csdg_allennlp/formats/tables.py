"""What the formats of tables share: finding the text's column, and laying out the header."""

import itertools
import json
import marshal
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import IO, Any, NamedTuple

from csdg_allennlp.doc.sentence import Sentence
from csdg_allennlp.errors import InputError

Row = tuple[Any, ...]
# One sentence's record fields, its place, and its rows.
Block = tuple[dict[str, Any] | None, Row, list[Row]]

# A table starts with the record's own fields, then these. `start` and `end` index `sentence`.
PLACE_COLUMNS = {"file": str, "line": int, "offset": int, "sentence": str}
_TEXT_NAMES = ("text", "content", "sentence", "body", "文本", "正文", "内容", "句子")
_SENTENCES_AT_ONCE = 2000


def text_column(columns: Sequence[str], wanted: str | None, source: str) -> str:
    """The column that holds the text: the wanted one, or the only one with a likely name."""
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


def block_of(sentence: Sentence, rows: list[Row]) -> Block:
    """A sentence's rows, with what stands before each of them."""
    file, line = sentence.origin or (None, None)
    return sentence.meta, (file, line, sentence.offset, sentence.text), rows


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


def field_names(fields: Iterable[str], taken: Iterable[str]) -> list[str]:
    """The fields' columns. One that is named like a column of ours gets `meta_` before it."""
    names, fields, taken = [], list(fields), set(taken)
    for name in fields:
        if name in taken:
            while name in taken or name in fields:
                name = f"meta_{name}"
        names.append(name)
        taken.add(name)
    return names


def as_text(value: Any) -> str | None:
    """A field's value for a column of text. What is no string becomes JSON."""
    return value if value is None or type(value) is str else json.dumps(value, ensure_ascii=False)
