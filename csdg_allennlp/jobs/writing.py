"""Writing a stream of parsed records, in two steps so that a cluster can take the first."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, BinaryIO, NamedTuple

from csdg_allennlp.errors import InputError
from csdg_allennlp.formats.format import Format, Record, attempt, last_suffix
from csdg_allennlp.formats.registry import SENTENCE_FORMATS, TABLE_FORMATS, format_by_suffix
from csdg_allennlp.formats.tables import block_of
from csdg_allennlp.frames.tables import TABLES

OUTPUT_FORMATS = (*SENTENCE_FORMATS, *TABLES)
_FOREIGN_SUFFIXES = frozenset(
    "xlsx xls ods doc docx pdf rtf html htm xml svg png graphml gexf gml dot ttl rdf yaml yml db"
    " sqlite duckdb arrow feather avro orc pkl pickle spacy zip tar tgz bz2 xz zst 7z rar".split()
)


class Piece(NamedTuple):
    """One record's part of a file, if it has one, and its fault, if it is bad."""

    content: Any
    error: str | None = None
    is_whole_file: bool = False


@dataclass(frozen=True)
class Output:
    """What to write of each record, and in which format."""

    # One of `OUTPUT_FORMATS`.
    format: str
    # How a table is stored.
    table_file: str = "csv"

    @classmethod
    def chosen(cls, name: str | None, path: str | None) -> "Output":
        """The output that the user names, or else that the path's suffix does."""
        refuse_foreign_suffix(path)
        suffix = suffix_of(path)
        is_table = suffix in TABLE_FORMATS
        name = name or ("roles" if is_table else suffix or "conllu")
        if suffix and not _suits(suffix, name):
            raise InputError(f"is named as {suffix}, which cannot hold {name}", path or "")
        return cls(name, suffix if suffix and is_table else "csv")

    @property
    def suffix(self) -> str:
        """What the name of an output in a folder ends with."""
        return f"{self.format}.{self.table_file}" if self.format in TABLES else self.format

    @property
    def _file_format(self) -> Format:
        return SENTENCE_FORMATS.get(self.format) or TABLE_FORMATS[self.table_file]

    def pieces(self, records: Iterable[Record], first: int = 1) -> Iterator[Piece]:
        """Records are numbered from `first`, the bad and the empty ones too."""
        table, own = TABLES.get(self.format), self._file_format
        for number, record in enumerate(records, first):
            if isinstance(record, InputError):
                line = own.write_error(record) if own.write_error else None
                yield Piece(line, str(record), record.is_whole_file)
            elif table:
                rows = attempt(partial(table.rows, number=number), record)
                if isinstance(rows, InputError):
                    yield Piece(None, str(rows))
                else:
                    yield Piece(block_of(record, rows))
            else:
                assert own.write_sentence
                yield Piece(own.write_sentence(record, number))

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

        if write_table := self._file_format.write_table:
            write_table(contents(), TABLES[self.format].columns, file, is_live)
        else:
            for part in self._file_format.assemble(contents()):
                file.write(part.encode(errors="backslashreplace"))
                if is_live:
                    file.flush()
        if errors and not is_read:
            raise InputError("nothing could be read")
        return errors


def suffix_of(path: str | None) -> str | None:
    """The name of the format that a path's suffix stands for, if there is one."""
    found = format_by_suffix(last_suffix(path or ""))
    return found.name if found else None


def _suits(suffix: str, name: str) -> bool:
    """Whether the reader of the suffix's format can read the output of this name."""
    if name in TABLES:
        return suffix in TABLE_FORMATS
    named = SENTENCE_FORMATS.get(suffix)
    return named is not None and named.read_marked is SENTENCE_FORMATS[name].read_marked


def refuse_foreign_suffix(path: str | None) -> None:
    """Raise if the path is named as a format that is not written here."""
    suffix = last_suffix(path or "")[1:]
    is_packed_parquet = suffix == "parquet" and (path or "").lower().endswith(".gz")
    if suffix in _FOREIGN_SUFFIXES or is_packed_parquet:
        own = ", ".join(f".{name}" for name in (*SENTENCE_FORMATS, *TABLE_FORMATS))
        raise InputError(f"cannot write that format; name the file as one of {own}", path or "")
