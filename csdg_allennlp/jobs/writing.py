"""Writing a stream of parsed records, in two steps so that a cluster can take the first."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any, BinaryIO, NamedTuple

from csdg_allennlp.errors import InputError
from csdg_allennlp.formats import soft_targets
from csdg_allennlp.formats.readers import Record
from csdg_allennlp.formats.table_files import write_table
from csdg_allennlp.formats.writers import FORMATTERS, assemble, format_error
from csdg_allennlp.frames.tables import TABLES, place_of

OUTPUT_FORMATS = (*FORMATTERS, *TABLES)
_TABLE_FILES = ("csv", "tsv", "parquet")


class Piece(NamedTuple):
    """One record's part of a file, if it has one, and its fault, if it is bad."""

    content: Any
    error: str | None = None
    is_whole_file: bool = False


@dataclass(frozen=True)
class Output:
    # One of `OUTPUT_FORMATS`, or `targets` for a teacher's.
    format: str
    # How a table is stored.
    table_file: str = "csv"

    @classmethod
    def chosen(cls, name: str | None, path: str | None) -> "Output":
        suffix = suffix_of(path)
        is_table = suffix in _TABLE_FILES
        name = name or ("roles" if is_table else suffix or "conllu")
        if suffix == "parquet" and name not in TABLES:
            raise InputError(f"Parquet holds {', '.join(TABLES)}, not {name}", path or "")
        return cls(name, suffix if suffix and is_table else "csv")

    @property
    def suffix(self) -> str:
        return f"{self.format}.{self.table_file}" if self.format in TABLES else self.format

    def pieces(self, records: Iterable[Record], first: int = 1) -> Iterator[Piece]:
        """Records are numbered from `first`, the bad and the empty ones too."""
        table = TABLES.get(self.format)
        formatter = FORMATTERS.get(self.format, soft_targets.format_line)
        for number, record in enumerate(records, first):
            if isinstance(record, InputError):
                line = format_error(record) if self.format in ("json", "jsonl") else None
                yield Piece(line, str(record), record.is_whole_file)
            elif table:
                yield Piece((record.meta, place_of(record), table.rows(record)))
            else:
                yield Piece(formatter(record, number))

    def write(
        self,
        pieces: Iterable[Piece],
        file: BinaryIO,
        report: Callable[[str], None],
        is_live: bool = False,
    ) -> int:
        """Report the errors, and return how many there were.

        Where no file could be read it raises, so that nothing replaces an earlier output.
        """
        errors, is_read = 0, False

        def contents() -> Iterator[Any]:
            nonlocal errors, is_read
            for content, error, is_whole_file in pieces:
                is_read |= not is_whole_file
                if error:
                    errors += 1
                    report(error)
                if content:
                    yield content

        if table := TABLES.get(self.format):
            write_table(contents(), table.columns, file, self.table_file, is_live)
        else:
            for part in assemble(contents(), self.format):
                file.write(part.encode(errors="backslashreplace"))
                if is_live:
                    file.flush()
        if errors and not is_read:
            raise InputError("nothing could be read")
        return errors


def suffix_of(path: str | None) -> str | None:
    """The suffix, where it names a format."""
    suffix = PurePath(path or "").suffix[1:].lower().replace("ndjson", "jsonl")
    return suffix if suffix in (*FORMATTERS, *_TABLE_FILES) else None
