"""The rows of a CSV stream, where a quoted cell may span lines."""

import csv
from collections import deque
from collections.abc import Iterable, Iterator

from csdg_allennlp.formats.lines import Line


def csv_rows(lines: Iterable[Line], delimiter: str) -> Iterator[tuple[Line, list[str]]]:
    """Each row's whole text, numbered by its first line, and its cells. Blank rows are left out.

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
                yield line, line.text.split(delimiter)
            continue
        taken = [line]
        try:
            rows = csv.reader(feed(taken), delimiter=delimiter, skipinitialspace=True, strict=True)
            cells = next(rows)
            line = line._replace(text="\n".join(one.text for one in taken))
        except csv.Error:
            put_back.extendleft(reversed(taken[1:]))
            cells = split_line(line.text, delimiter)
        yield line, cells


def split_line(text: str, delimiter: str) -> list[str]:
    """The cells of one line. Only the start of an overlong line is read."""
    start = text[: csv.field_size_limit()]
    return next(csv.reader([start], delimiter=delimiter, skipinitialspace=True), [])
