"""Lists of names, as users, spreadsheets and jieba save them: dictionaries and knowledge alike."""

import re
from collections import Counter
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from csdg_allennlp.doc.characters import is_han
from csdg_allennlp.doc.knowledge_tags import CATEGORIES, OTHERS, canonical_type
from csdg_allennlp.doc.pos_tags import is_pos_tag
from csdg_allennlp.errors import InputError
from csdg_allennlp.formats.csv_rows import csv_rows, split_line
from csdg_allennlp.formats.format import Source
from csdg_allennlp.formats.lines import Line

MAX_NAME_CHARACTERS = 200
_COUNT = re.compile(r"[0-9][0-9.,]*")
_LAST_COLUMN = re.compile(r"(.*[^\s,;，])([\s,;，]+)([^\s,;，]+)")
_HEADER = re.compile(r"(?i)name|word|entity|term|名称|名字|实体|词|词语")
_SECOND_HEADER = re.compile(r"(?i)type|category|label|tag|pos|count|freq\w*|类型|类别|词性|词频")
_SAMPLE_LINES, _EXAMPLES = 30, 5


@dataclass
class Report:
    """What a read skipped or could not place."""

    broken: int = 0
    examples: list[str] = field(default_factory=list)
    unmapped: Counter[str] = field(default_factory=Counter)

    def add(self, error: InputError) -> None:
        """Count a broken row, and keep its message if it is among the first."""
        self.broken += 1
        if len(self.examples) < _EXAMPLES:
            self.examples.append(str(error))

    def lines(self) -> Iterator[str]:
        """The messages to show the user."""
        if self.broken:
            yield f"skipped {self.broken:,} broken rows, among them:"
            yield from (f"  {example}" for example in self.examples)
        if self.unmapped:
            common = ", ".join(f"{kind} ({n:,})" for kind, n in self.unmapped.most_common(10))
            yield f"types outside the 18 categories, which --mapping can rename: {common}"

    def check(self) -> None:
        """Raise the first broken row's error, for a list that may lose no row."""
        if self.broken:
            raise InputError(self.examples[0])


class ListEntry(NamedTuple):
    """One row of a list of names."""

    line: Line
    name: str
    # A type or a POS tag.
    label: str | None
    has_count: bool


def sampled(lines: Iterable[Line]) -> tuple[list[Line], Iterator[Line]]:
    """The first lines with text, and all lines, without the NULs that users report in OwnThink."""
    clean = (
        one._replace(text=one.text.replace("\0", "")) if "\0" in one.text else one for one in lines
    )
    source = Source(clean)
    return source.sample(_SAMPLE_LINES), source.lines


def _filled(cells: list[str]) -> list[str]:
    return [cell for cell in map(str.strip, cells) if cell]


def _delimiter(sample: list[Line]) -> str:
    """A tab, unless no row has one and most have a comma or a semicolon."""
    if not any("\t" in line.text for line in sample):
        for delimiter in ",;":
            if 2 * sum(len(split_line(one.text, delimiter)) > 1 for one in sample) > len(sample):
                return delimiter
    return "\t"


class _Columns:
    """Tells a name from what follows it, where no delimiter does. Names may hold spaces."""

    def __init__(self, sample: list[Line], known: Container[str], typed: bool) -> None:
        self._known, self._typed = known, typed
        ends = [match for one in sample if (match := self._last_column(one.text.strip()))]
        columns = [m for m in ends if m[2].isspace() and (is_han(m[1][-1]) or self.is_value(m[3]))]
        self._are_usual = 2 * len(columns) > len(sample)

    @staticmethod
    def _last_column(text: str) -> re.Match[str] | None:
        return _LAST_COLUMN.fullmatch(text) if len(text) <= 2 * MAX_NAME_CHARACTERS else None

    def is_type(self, cell: str) -> bool:
        return cell in self._known or canonical_type(cell) in (*CATEGORIES, OTHERS)

    def is_value(self, cell: str) -> bool:
        return self.is_type(cell) or is_pos_tag(cell) or bool(_COUNT.fullmatch(cell))

    def split(self, text: str) -> list[str]:
        values: list[str] = []
        while match := self._last_column(text):
            name, gap, value = match.groups()
            after_han = is_han(name[-1])
            if _COUNT.fullmatch(value):
                is_new = not (values and _COUNT.fullmatch(values[0]))
                is_column = is_new and (after_han or self._are_usual or bool(values))
            elif values:
                is_column = is_pos_tag(value) and after_han
            elif self._typed:
                is_column = gap.isspace() or self.is_type(value)
            elif self._follows_count(name):
                is_column = self.is_value(value) or (self._are_usual and gap.isspace())
            else:
                # Chinese names hold no spaces.
                is_spaced = gap.isspace() and after_han and (self._are_usual or is_han(value))
                is_tag = is_pos_tag(value) and (after_han or self._are_usual)
                is_column = self.is_type(value) or is_tag or bool(is_spaced)
            if not is_column:
                break
            text, values = name, [value, *values]
        return [text, *values]

    def _follows_count(self, name: str) -> bool:
        return bool((match := self._last_column(name)) and _COUNT.fullmatch(match[3]))


def list_rows(
    lines: Iterable[Line],
    report: Report,
    known: Container[str] = (),
    typed: bool = False,
    titled: bool = False,
) -> Iterator[ListEntry]:
    """Names, each with a count, a label, both or neither. With `typed`, each needs a label.

    With `titled`, a lone cell above rows that all have columns is a title.
    """
    sample, lines = sampled(lines)
    delimiter, columns = _delimiter(sample), _Columns(sample, known, typed)
    table = [_filled(split_line(line.text, delimiter)) for line in sample]
    _check_layout([row for row in table if len(row) > 1], columns, delimiter, sample)
    has_title = titled and len(table) > 2 and len(table[0]) == 1 and min(map(len, table[1:])) > 1
    for position, (line, cells) in enumerate(csv_rows(lines, delimiter)):
        filled = _filled(cells)
        is_header = len(filled) > 1 and _HEADER.fullmatch(filled[0])
        if not filled or (position < 3 and is_header and _SECOND_HEADER.fullmatch(filled[1])):
            continue
        try:
            line.check_decoded()
            if position == 0 and has_title:
                raise InputError("a title, since the rows below it have columns", line.source)
            if not cells[0].strip():
                raise InputError("the name is empty", line.source)
            yield _row(line, filled if len(filled) > 1 else columns.split(filled[0]), typed)
        except InputError as error:
            report.add(error)


def _check_layout(
    rows: list[list[str]], columns: _Columns, delimiter: str, sample: list[Line]
) -> None:
    if not rows or any(columns.is_value(row[1]) for row in rows):
        return
    if 2 * sum(columns.is_type(row[0]) for row in rows) > len(rows):
        raise InputError("the types come first; put the names first", sample[0].source)
    if delimiter != "\t" and 2 * sum(len(row) > 2 for row in rows) > len(rows):
        cause = f"rows have several {delimiter!r} in them: separate a list's columns with tabs"
        raise InputError(f"{cause}, or give triples the header 实体,属性,值", sample[0].source)


def _row(line: Line, cells: list[str], typed: bool) -> ListEntry:
    name, *values = cells
    labels = values if typed else [value for value in values if not _COUNT.fullmatch(value)]
    if len(name) > MAX_NAME_CHARACTERS or "\n" in name:
        cause = f"a name has at most {MAX_NAME_CHARACTERS} characters, and one line to itself"
        raise InputError(cause, line.source)
    if typed and len(labels) != 1:
        raise InputError(f"expected 2 columns, found {len(cells)}", line.source)
    if not all(map(is_pos_tag, labels[1:])):
        raise InputError(f"expected a name and its type, found {len(cells)} columns", line.source)
    return ListEntry(line, name, labels[0] if labels else None, len(labels) < len(values))
