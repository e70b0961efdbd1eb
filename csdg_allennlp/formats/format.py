"""What a file format is: the source that it reads, and the records that it gives."""

import itertools
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any, BinaryIO, TypeVar

from csdg_allennlp.doc.sentence import Sentence
from csdg_allennlp.errors import InputError
from csdg_allennlp.formats.lines import Line, StrPath, read_lines

# A bad record is an error in its place, so that it need not end the stream.
Record = Sentence | InputError
Raw = TypeVar("Raw")
Parsed = TypeVar("Parsed")


@dataclass
class Source:
    """A file to read, with the options that readers heed. Its lines can be read once."""

    lines: Iterator[Line]
    # What messages and records call the file.
    name: str = ""
    # None where there are only lines, as for `--text`.
    path: str | None = None
    text_field: str | None = None
    join_lines: bool = False
    # One of `csv_rows.QUOTINGS`, if the user has said which a table has.
    quoting: str | None = None

    @classmethod
    def open(
        cls, path: StrPath | None, encoding: str | None = None, name: str | None = None
    ) -> "Source":
        """A source that opens the file, or standard input, when its first line is asked for."""
        own = "-" if path is None else os.fspath(path)
        return cls(read_lines(path, encoding, name), name or own, own)

    def peek(self) -> Iterator[Line]:
        """The lines that are not blank, without using them up.

        Take no more than you need, as a pipe may be waiting for answers.
        """
        ahead, self.lines = itertools.tee(self.lines)
        return (line for line in ahead if line.text.strip())

    def sample(self, count: int = 2000) -> list[Line]:
        """The first lines that are not blank, without using them up."""
        return list(itertools.islice(self.peek(), count))

    @property
    def suffix(self) -> str:
        """The suffix of its name."""
        return last_suffix(self.name)


def last_suffix(name: str) -> str:
    """A file name's last suffix but for `.gz`, in lower case."""
    return PurePath(name.lower().removesuffix(".gz")).suffix


Reader = Callable[[Source], Iterable[Record]]


@dataclass(frozen=True)
class Format:
    """One file format, and whatever it can do. A module lists its own in `FORMATS`."""

    name: str
    suffixes: tuple[str, ...] = ()
    # Whether a source's first lines are in this format.
    recognises: Callable[[Source], bool] | None = None
    # Gives text or words to parse.
    read: Reader | None = None
    # Gives sentences with all that the file marks, to train on or to score.
    read_marked: Reader | None = None
    # Gives the text of a sentence, from the sentence and its number in the file.
    write_sentence: Callable[[Sentence, int], str] | None = None
    # Gives the text that stands for a bad record.
    write_error: Callable[[InputError], str] | None = None
    # Turns the texts of the records into the text of a file.
    assemble: Callable[[Iterable[str]], Iterator[str]] = iter
    # A table's first lines are not looked at: its suffix says what it is.
    is_table: bool = False
    # Stores a table, from its blocks, its columns, a file and whether rows must come at once.
    write_table: Callable[[Iterable[Any], dict[str, type], BinaryIO, bool], None] | None = None


def attempt(parse: Callable[[Raw], Parsed], raw: Raw) -> Parsed | InputError:
    """The result of `parse`, or its error."""
    try:
        return parse(raw)
    except InputError as error:
        return error


def valid_sentences(
    records: Iterable[Record], on_invalid: Callable[[InputError], None] | None
) -> Iterator[Sentence]:
    """The good records. A bad one goes to `on_invalid`, or without that is raised."""
    for record in records:
        if isinstance(record, Sentence):
            yield record
        elif on_invalid:
            on_invalid(record)
        else:
            raise record
