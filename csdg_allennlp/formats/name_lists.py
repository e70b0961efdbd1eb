"""Lists of names, as users, spreadsheets and jieba save them: dictionaries and knowledge alike.

docs/knowledge.md gives the layouts. What fits none of them is refused, not guessed at.
"""

import re
from collections import Counter
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from csdg_allennlp.doc.characters import HAN, is_han
from csdg_allennlp.doc.knowledge_tags import CATEGORIES, OTHERS, canonical_type
from csdg_allennlp.doc.pos_tags import is_pos_tag
from csdg_allennlp.errors import InputError
from csdg_allennlp.formats.csv_rows import CsvRow, csv_rows, split_line
from csdg_allennlp.formats.format import Source
from csdg_allennlp.formats.lines import Line, is_majority

MAX_NAME_CHARACTERS = 200
_COUNT = re.compile(r"[0-9][0-9.,]*")
_LAST_COLUMN = re.compile(r"(.*[^\s,;，])[\s,;，]+([^\s,;，]+)")
_SPACED_COLUMNS = re.compile(rf".*[{HAN}]\s+\S+")
_MAY_BE_COLUMNS = re.compile(rf"[{HAN}][\s,;，]+[^\s,;，]")
_JSON_START = re.compile(r'\s*(\[\s*["\[{]|\{\s*"|[\[{]\s*$)')
_NAME_HEADER = re.compile(r"(?i)name|word|entity|term|名称|名字|实体|词|词语")
_VALUE_HEADER = re.compile(
    r"(?i)type|category|class|label|tag|pos|count|freq\w*|类型|类别|分类|种类|标签|词性|词频"
)
_ID_HEADER = re.compile(r"(?i)id|no\.?|index|#|序号|编号|")
_SAMPLE_LINES, _EXAMPLES, _HEADER_ROWS = 30, 5, 3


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


def _filled(cells: Iterable[str]) -> list[str]:
    return [cell for cell in map(str.strip, cells) if cell]


def _delimiter(sample: list[Line]) -> str:
    """A tab, unless no row has one and most have a comma or a semicolon."""
    if not any("\t" in line.text for line in sample):
        for delimiter in ",;":
            if is_majority(len(split_line(line.text, delimiter)) > 1 for line in sample):
                return delimiter
    return "\t"


class _Layout:
    """What a list's first lines show of its columns."""

    def __init__(self, sample: list[Line], own_types: Container[str], typed: bool) -> None:
        if sample and _JSON_START.match(sample[0].text):
            raise InputError("this is JSON; a list has one name on each line", sample[0].source)
        self.delimiter, self._own_types = _delimiter(sample), own_types
        self.rows = [(line, split_line(line.text, self.delimiter)) for line in sample]
        # Whether spaces stand for tabs, so that any word after one is a type.
        short = (line.text.strip()[-MAX_NAME_CHARACTERS:] for line in sample)
        self._is_spaced = typed or is_majority(map(_SPACED_COLUMNS.fullmatch, short))
        # The header's line, and the places of the name and of its values in a row.
        self.header_line, self._places = self._header()
        if not self.header_line and sample:
            self._check_order(sample[0])

    def _is_type(self, cell: str) -> bool:
        return cell in self._own_types or canonical_type(cell) in (*CATEGORIES, OTHERS)

    def _is_value(self, cell: str) -> bool:
        return self._is_type(cell) or is_pos_tag(cell) or bool(_COUNT.fullmatch(cell))

    def _header(self) -> tuple[int, list[int]]:
        for line, cells in self.rows[:_HEADER_ROWS]:
            titles = [cell.strip() for cell in (cells if len(cells) > 1 else line.text.split())]
            others = [at for at, title in enumerate(titles) if not _ID_HEADER.fullmatch(title)]
            values = [at for at in others if _VALUE_HEADER.fullmatch(titles[at])]
            names = [at for at in others if at not in values]
            is_named = any(_NAME_HEADER.fullmatch(titles[at]) for at in names)
            if names and (values or (is_named and len(_filled(titles)) > len(others))):
                if len(names) > 1:
                    unknown = ", ".join(titles[at] for at in names)
                    cause = f"only one column may have names, but the header has {unknown}"
                    raise InputError(
                        f"{cause}; keep the names, and their type or count", line.source
                    )
                return line.number, names + values
        return 0, []

    def _check_order(self, first: Line) -> None:
        rows = [filled for _, cells in self.rows if len(filled := _filled(cells)) > 1]
        if any(self._is_value(row[1]) for row in rows):
            return
        if is_majority(self._is_type(row[0]) or _COUNT.fullmatch(row[0]) for row in rows):
            raise InputError("types or numbers come first; put the names first", first.source)
        if self.delimiter != "\t" and is_majority(len(row) > 2 for row in rows):
            cause = f"rows have several {self.delimiter!r} in them: part a list's columns with tabs"
            raise InputError(f"{cause}, or give triples the header 实体,属性,值", first.source)

    def columns(self, row: CsvRow) -> list[str]:
        """A row's name, and then its values."""
        line, cells, has_stray_quote = row
        if len(cells) == 1 and (has_stray_quote or not line.text.lstrip().startswith('"')):
            is_plain = self._places == list(range(len(self._places)))
            cells = self._split(line) if is_plain else line.text.split()
        if self._places:
            cells = [cells[at] if at < len(cells) else "" for at in self._places]
        if not cells[0].strip():
            raise InputError("the name is empty", line.source)
        return _filled(cells)

    def _split(self, line: Line) -> list[str]:
        """The columns of a row without the file's delimiter. Names may hold spaces."""
        name = line.text.strip()
        if len(name) > 2 * MAX_NAME_CHARACTERS:
            return [name]
        values: list[str] = []
        while len(values) < 2 and (match := _LAST_COLUMN.fullmatch(name)):
            before, value = match.groups()
            is_count = bool(_COUNT.fullmatch(value))
            if values:  # jieba's `name count tag`
                is_column = is_count and not _COUNT.fullmatch(values[0])
            elif is_count:  # not the 15 of iPhone 15
                is_column = is_han(before[-1]) or self._is_spaced
            else:
                is_spaced = self._is_spaced and name[len(before)].isspace()
                is_column = self._is_value(value) or is_spaced
            if not is_column:
                break
            name, values = before, [value, *values]
        if not values and _MAY_BE_COLUMNS.search(name):
            cause = "this may be one name, or a name and a type"
            raise InputError(f"{cause}; put a tab after the name", line.source)
        return [name, *values]


def list_rows(
    lines: Iterable[Line],
    report: Report,
    known: Container[str] = (),
    typed: bool = False,
    titled: bool = False,
) -> Iterator[ListEntry]:
    """Names, each with a count, a label, both or neither. Broken rows go to the report.

    `known` has the user's own types. With `typed`, each name needs a label. With `titled`, a lone
    cell above rows that all have columns is a title.
    """
    sample, lines = sampled(lines)
    layout = _Layout(sample, known, typed)
    widths = [len(_filled(cells)) for _, cells in layout.rows]
    has_title = titled and len(widths) > 2 and widths[0] == 1 and min(widths[1:]) > 1
    for position, row in enumerate(csv_rows(lines, layout.delimiter)):
        line = row.line
        if not _filled(row.cells) or line.number == layout.header_line:
            continue
        try:
            line.check_decoded()
            if (position == 0 and has_title) or line.number < layout.header_line:
                raise InputError("a title, since the rows below it have columns", line.source)
            yield _row(line, layout.columns(row), typed)
        except InputError as error:
            report.add(error)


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
