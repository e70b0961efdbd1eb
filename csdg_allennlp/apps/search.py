"""Finding arcs or roles in parsed sentences."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from csdg_allennlp.doc.characters import printable
from csdg_allennlp.doc.sentence import Sentence
from csdg_allennlp.formats.tables import Row
from csdg_allennlp.frames.tables import TABLES

# The columns that each condition is met by.
_COLUMNS = {
    "head": ("head", "predicate"),
    "head_pos": ("head_pos", "predicate_pos"),
    "word": ("word", "text"),
    "pos": ("pos",),
    "label": ("label",),
    "entity": ("entity_type",),
}
CONDITIONS = tuple(_COLUMNS)

Match = tuple[Sentence, list[Row]]


@dataclass(frozen=True)
class Search:
    """`table` is `arcs` or `roles`. A row must have one of each condition's values."""

    table: str
    conditions: Mapping[str, Sequence[str]]

    def matches(self, sentences: Iterable[Sentence]) -> Iterator[Match]:
        """Each sentence that has matching rows, with those rows."""
        table = TABLES[self.table]
        names = list(table.columns)
        tests = [
            ([names.index(column) for column in _COLUMNS[name] if column in names], set(values))
            for name, values in self.conditions.items()
        ]
        words = [values for name, values in self.conditions.items() if name in ("head", "word")]
        for number, sentence in enumerate(sentences, 1):
            if all(any(word in sentence.text for word in own) for own in words):
                rows = table.rows(sentence, number)
                for columns, values in tests:
                    rows = [row for row in rows if any(row[at] in values for at in columns)]
                if rows:
                    yield sentence, rows

    def _cells(self, row: Row) -> dict[str, Any]:
        return dict(zip(TABLES[self.table].columns, row, strict=True))

    def _triple(self, row: Row) -> str:
        cells = self._cells(row)
        head = cells.get("predicate") or cells["head"] or "ROOT"
        return "\t".join(map(printable, (head, cells["label"], cells.get("text") or cells["word"])))

    def in_context(self, matches: Iterable[Match]) -> Iterator[str]:
        """A line for each match, with its place and its sentence."""
        for sentence, rows in matches:
            place = ":".join(map(str, sentence.origin)) if sentence.origin else sentence.source
            for row in rows:
                start, end = (self._cells(row)[key] for key in ("start", "end"))
                text = f"{sentence.text[:start]}【{sentence.text[start:end]}】{sentence.text[end:]}"
                yield f"{printable(place)}\t{self._triple(row)}\t{printable(text)}\n"

    def counted(self, matches: Iterable[Match]) -> Iterator[str]:
        """A line for each distinct head, label and word, with the commonest first."""
        counts = Counter(self._triple(row) for _, rows in matches for row in rows)
        return (f"{count}\t{triple}\n" for triple, count in counts.most_common())
