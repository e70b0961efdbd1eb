"""Parsed sentences for a person at a terminal: their names marked, and their events in a table."""

from collections.abc import Iterable
from functools import partial

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from csdg_allennlp.doc.characters import printable
from csdg_allennlp.doc.events import FACT, PERMITTED, POSSIBLE, REQUIRED
from csdg_allennlp.doc.sentence import Sentence
from csdg_allennlp.errors import InputError
from csdg_allennlp.formats.format import Record, attempt
from csdg_allennlp.formats.tables import Row
from csdg_allennlp.frames.event_rows import EVENT_COLUMNS, event_rows
from csdg_allennlp.jobs.reporting import log

_COLUMNS = "subject predicate object happens time place amount condition cause purpose".split()
# By modality, for an event that is not negated and for one that is.
_HAPPENS = {
    FACT: ("yes", "no"),
    POSSIBLE: ("possible", "possible, not"),
    REQUIRED: ("required", "forbidden"),
    PERMITTED: ("permitted", "need not"),
}


def show(records: Iterable[Record]) -> int:
    """Print each sentence as it comes, report the bad records, and return how many there were."""
    console, errors = Console(highlight=False), 0
    for number, record in enumerate(records, 1):
        rows = (
            record
            if isinstance(record, InputError)
            else attempt(partial(event_rows, number=number), record)
        )
        if isinstance(rows, InputError):
            errors += 1
            log(rows)
        elif isinstance(record, Sentence) and record.words:
            console.print(_marked(record), soft_wrap=True)
            console.print(_table(rows) if rows else "")
    return errors


def _marked(sentence: Sentence) -> Text:
    """Brackets mark the entities, so that they show without colour too."""
    text, done = Text(), 0
    for entity in sentence.entities:
        text.append(printable(sentence.text[done : entity.start]))
        text.append("[", "dim").append(printable(entity.text), "bold magenta")
        text.append(f" {printable(entity.type)}]", "dim")
        done = entity.end
    return text.append(printable(sentence.text[done:]))


def _table(rows: list[Row]) -> Table:
    events = [dict(zip(EVENT_COLUMNS, row, strict=True)) for row in rows]
    for event in events:
        event["happens"] = _HAPPENS[event["modality"]][event["negated"]]
    names = [name for name in _COLUMNS if any(event[name] for event in events)]
    table = Table(box=box.SIMPLE_HEAD)
    for name in names:
        table.add_column(name, overflow="fold", style="bold" if name == "predicate" else None)
    for event in events:
        cells = (Text(printable(event[name] or "")) for name in names)
        table.add_row(*cells, style="red" if event["negated"] else None)
    return table
