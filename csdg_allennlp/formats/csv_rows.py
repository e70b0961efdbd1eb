"""The rows of a CSV or TSV stream, where a quoted cell may span lines."""

import csv
import itertools
import pickle
import re
import tempfile
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from csdg_allennlp.errors import InputError
from csdg_allennlp.formats.lines import Line

QUOTINGS = ("excel", "none")
_QUOTED = r'"(?:[^"]|"")*+"'
# A row as Excel writes it: a cell with a quote in it is quoted whole.
_EXCEL_ROW = re.compile(rf'(?:{_QUOTED}|[^"\t]*+)(?:\t(?:{_QUOTED}|[^"\t]*+))*+')
_STARTS_A_CELL = re.compile('(?:^|\t) *"')


class CsvRow(NamedTuple):
    """A row's whole text, numbered by its first line, and its cells."""

    line: Line
    cells: list[str]
    # Whether a quote in it is not closed at the end of a cell. Its quotes are then left as text.
    has_stray_quote: bool = False


def plain_rows(lines: Iterable[Line], delimiter: str) -> Iterator[CsvRow]:
    """A row for each line that is not blank, where quotes are text like any other."""
    return (CsvRow(line, line.text.split(delimiter)) for line in lines if line.text.strip())


def csv_rows(lines: Iterable[Line], delimiter: str) -> Iterator[CsvRow]:
    """The rows that are not blank, with Excel's quoting.

    A quote that is not properly closed ends with its line, so it cannot swallow later rows.
    """
    source = iter(lines)
    put_back: deque[Line] = deque()

    def next_line() -> Line | None:
        return put_back.popleft() if put_back else next(source, None)

    def feed(taken: list[Line]) -> Iterator[str]:
        yield f"{taken[0].text}\n"
        while line := next_line():
            taken.append(line)
            yield f"{line.text}\n"

    while line := next_line():
        if '"' not in line.text:
            if line.text.strip():
                yield CsvRow(line, line.text.split(delimiter))
            continue
        taken = [line]
        try:
            rows = csv.reader(feed(taken), delimiter=delimiter, skipinitialspace=True, strict=True)
            cells = next(rows)
        except csv.Error:
            put_back.extendleft(reversed(taken[1:]))
            yield CsvRow(line, line.text.split(delimiter), has_stray_quote=True)
        else:
            yield CsvRow(line._replace(text="\n".join(one.text for one in taken)), cells)


def tsv_rows(lines: Iterable[Line]) -> Iterator[CsvRow]:
    """The rows of a TSV file, which may have Excel's quoting or none.

    The two agree until a cell starts with a quote. From there the file waits on disk, and is read
    in the way that all of it is valid in.
    """
    lines, width = iter(lines), 0
    for line in lines:
        if _STARTS_A_CELL.search(line.text):
            break
        for row in plain_rows([line], "\t"):
            width = max(width, len(row.cells))
            yield row
    else:
        return
    with tempfile.TemporaryFile() as spool:
        count = 0
        for one in itertools.chain([line], lines):
            pickle.dump(one, spool)
            count += 1

        def again() -> Iterator[Line]:
            spool.seek(0)
            return (pickle.load(spool) for _ in range(count))

        read = csv_rows if _has_excel_quoting(again, width, line) else plain_rows
        yield from read(again(), "\t")


def _has_excel_quoting(lines: Callable[[], Iterator[Line]], width: int, first: Line) -> bool:
    """`width` is that of the rows before these, or 0 if the header is among them."""
    is_excel, has_doubled_quotes = True, False
    for row in csv_rows(lines(), "\t"):
        fits = not width or not any(row.cells[width:])
        is_excel = is_excel and fits and bool(_EXCEL_ROW.fullmatch(row.line.text))
        has_doubled_quotes = has_doubled_quotes or '""' in row.line.text
    if is_excel and (has_doubled_quotes or not width):  # only a program writes these
        return True
    is_plain = all(len(row.cells) == width or not width for row in plain_rows(lines(), "\t"))
    if is_excel == is_plain:
        fit = "both" if is_excel else "neither"
        cause = f"a cell starts with a quote, and the file fits {fit} of the ways to read one"
        advice = "give --quoting excel if quotes enclose cells, or --quoting none if they are text"
        raise InputError(f"{cause}; {advice}", first.source)
    return is_excel


def split_line(text: str, delimiter: str) -> list[str]:
    """The cells of one line. Only the start of an overlong line is read."""
    start = text[: csv.field_size_limit()]
    return next(csv.reader([start], delimiter=delimiter, skipinitialspace=True), [])
