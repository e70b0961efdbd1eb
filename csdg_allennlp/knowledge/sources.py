"""Reading knowledge bases and word lists."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from csdg_allennlp.errors import InputError
from csdg_allennlp.graphs.files import Line, StrPath, read_lines
from csdg_allennlp.graphs.knowledge_tags import CATEGORIES, OTHERS, canonical_type
from csdg_allennlp.graphs.readers import first_text
from csdg_allennlp.knowledge.index import UNTYPED, name_key

MAX_NAME_CHARACTERS = 200
_TRIPLE_HEADER = re.compile(r'"?实体"?\s*([,;\t])\s*"?属性"?\s*\1\s*"?值"?[,;\s]*')
_LABEL_ATTRIBUTE = "标签"
_SENSE = re.compile(r"(?<=.)\[[^\[]*\]$")  # OwnThink's 苹果[水果]
_FREQUENCY = re.compile(r"[0-9][0-9.,]*")
_EXAMPLES = 5


@dataclass
class Report:
    """What a read skipped or could not place."""

    broken: int = 0
    examples: list[str] = field(default_factory=list)
    unmapped: Counter[str] = field(default_factory=Counter)

    def add(self, error: InputError) -> None:
        self.broken += 1
        if len(self.examples) < _EXAMPLES:
            self.examples.append(str(error))

    def lines(self) -> Iterator[str]:
        if self.broken:
            yield f"skipped {self.broken:,} broken rows, among them:"
            yield from (f"  {example}" for example in self.examples)
        if self.unmapped:
            common = ", ".join(f"{kind} ({n:,})" for kind, n in self.unmapped.most_common(10))
            yield f"types outside the 18 categories, which --mapping can merge: {common}"


def _columns(line: Line, spaced: bool) -> list[str]:
    line.check_decoded()
    text = line.text.replace("\0", "").strip(" ")
    cells = text.split("\t") if "\t" in text or not spaced else text.rsplit(None, 1)
    if not cells or not cells[0].strip():
        raise InputError("the name is empty", line.source)
    if len(cells[0]) > MAX_NAME_CHARACTERS:
        raise InputError(f"the name has over {MAX_NAME_CHARACTERS} characters", line.source)
    cells = [cell for cell in map(str.strip, cells) if cell]
    if len(cells) > 2:
        raise InputError(f"expected at most 2 columns, found {len(cells)}", line.source)
    return cells


def typed_names(lines: Iterable[Line], report: Report) -> Iterator[tuple[str, str]]:
    """The rows of a `name<TAB>type` file. Rows without a type are broken."""
    for line in lines:
        try:
            if line.text.strip():
                cells = _columns(line, spaced=True)
                if len(cells) < 2:
                    raise InputError("expected a name and a type", line.source)
                yield cells[0], canonical_type(cells[1])
        except InputError as error:
            report.add(error)


def read_mapping(path: StrPath, encoding: str | None = None) -> dict[str, str]:
    """`their category<TAB>one of ours` lines."""
    mapping, report = {}, Report()
    for line in read_lines(path, encoding):
        for name, kind in typed_names([line], report):
            mapping[name] = check_category(kind, line.source)
        if report.broken:
            raise InputError(report.examples[0])
    return mapping


def check_category(kind: str, source: str = "") -> str:
    kind = canonical_type(kind)
    if kind not in (*CATEGORIES, OTHERS):
        raise InputError(f"{kind!r} is not one of {', '.join(CATEGORIES)}, {OTHERS}", source)
    return kind


def source_entries(
    lines: Iterable[Line], mapping: Mapping[str, str], report: Report, default: str = UNTYPED
) -> Iterator[tuple[str, str]]:
    """(name key, type) pairs of a triple CSV or a list. `default` types the untyped names."""

    def category(label: str, otherwise: str) -> str:
        kind = mapping.get(label) or canonical_type(label)
        if kind in CATEGORIES or kind == OTHERS:
            return kind
        report.unmapped[label] += 1
        return otherwise

    first, lines = first_text(lines)
    if header := _TRIPLE_HEADER.fullmatch(first):
        # An open set of labels: one that is not ours says nothing about the entity's type.
        for name, labels in _entities(lines, header[1], report):
            kinds = {category(label, UNTYPED) for label in labels} - {UNTYPED}
            yield from ((name, kind) for kind in kinds or [default])
        return
    # Spaces stand for tabs only where a type or a count follows: names may hold spaces.
    last = first.rsplit(None, 1)[1:]
    spaced = "\t" not in first and any(
        _FREQUENCY.fullmatch(cell) or cell in mapping or canonical_type(cell) in CATEGORIES
        for cell in last
    )
    for line in lines:
        try:
            if line.text.strip():
                name, *rest = _columns(line, spaced)
                typed = rest and not _FREQUENCY.match(rest[0])
                if key := name_key(name):
                    yield key, category(rest[0], OTHERS) if typed else default
        except InputError as error:
            report.add(error)


def _entities(
    lines: Iterator[Line], delimiter: str, report: Report
) -> Iterator[tuple[str, list[str]]]:
    """Each run of rows about one entity, with its labels."""
    entity, key = "", ""
    labels: list[str] = []
    for line in lines:
        text = line.text.replace("\0", "")
        if not text.strip() or _TRIPLE_HEADER.fullmatch(text):
            continue
        try:
            line.check_decoded()
            # Line by line, so that a stray quote cannot swallow the rows after it.
            cells = _quoted_cells(text, delimiter) if '"' in text else text.split(delimiter, 2)
            if len(cells) < 3:
                raise InputError(f"expected 3 columns, found {len(cells)}", line.source)
            if not cells[0].strip():
                raise InputError("the entity is empty", line.source)
        except InputError as error:
            report.add(error)
            continue
        if cells[0] != entity:
            if key:
                yield key, labels
            entity, labels = cells[0], []
            key = name_key(_SENSE.sub("", entity.strip()))
        if cells[1].strip() == _LABEL_ATTRIBUTE and (label := cells[2].strip(delimiter + " ")):
            labels.append(label)
    if key:
        yield key, labels


def _quoted_cells(text: str, delimiter: str) -> list[str]:
    row = text[: csv.field_size_limit()]  # only the start of a long description matters
    return next(csv.reader([row], delimiter=delimiter, skipinitialspace=True))
