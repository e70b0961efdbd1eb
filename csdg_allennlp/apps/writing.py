"""Writing a stream of parsed records."""

from collections.abc import Callable, Iterable, Iterator
from typing import TextIO

from csdg_allennlp.errors import InputError
from csdg_allennlp.graphs.readers import Record
from csdg_allennlp.graphs.sentence import Sentence

Writer = Callable[[Iterable[Sentence]], Iterator[str]]


def write_parsed(
    records: Iterable[Record], stream: TextIO, write: Writer, report: Callable[[str], None]
) -> int:
    """Write the sentences, report the errors, and return how many errors there were.

    Where all records are bad it raises, so that an earlier output is not replaced by nothing.
    """
    errors = written = 0

    def sentences() -> Iterator[Sentence]:
        nonlocal errors, written
        for record in records:
            if isinstance(record, InputError):
                errors += 1
                report(str(record))
            else:
                written += 1
                yield record

    stream.writelines(write(sentences()))
    if errors and not written:
        raise InputError("nothing could be parsed")
    return errors
