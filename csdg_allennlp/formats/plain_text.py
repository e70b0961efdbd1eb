"""Plain text: running text, or a sentence on each line."""

import re
from collections.abc import Callable, Iterator

from csdg_allennlp.doc.sentence import Sentence
from csdg_allennlp.errors import InputError
from csdg_allennlp.formats import wrapped_lines
from csdg_allennlp.formats.format import Format, Record, Source
from csdg_allennlp.formats.lines import Line
from csdg_allennlp.text.records import split_if_long, split_record

_MARKUP = re.compile(
    r"(?i)\s*(?:(?P<HTML><(?:!doctype html|html|head|body|meta)\b)"
    r"|(?P<XML><\?xml\b)|(?P<RTF>\{\\rtf))"
)


def refuse_text_field(source: Source) -> None:
    """Raise if the user has named a field of a file that has none."""
    if source.text_field:
        raise InputError("it is read as plain text, which has no fields; give --input")


def refuse_markup(source: Source) -> None:
    """Raise if the file is a page or a document in markup, whose tags would be parsed as prose."""
    for line in source.sample(1):
        if found := _MARKUP.match(line.text):
            cause = f"this is {found.lastgroup}, not plain text; take its text out first"
            raise InputError(f"{cause}, or give --input text", line.source)


def _read_text(source: Source) -> Iterator[Record]:
    refuse_text_field(source)
    lines = source.lines
    for run in wrapped_lines.paragraphs(lines) if source.join_lines else ([one] for one in lines):
        yield from _sentences(run, split_record)


def _read_lines(source: Source) -> Iterator[Record]:
    refuse_text_field(source)
    for line in source.lines:
        yield from _sentences([line], split_if_long)


def _sentences(lines: list[Line], split: Callable[[Sentence], list[Sentence]]) -> Iterator[Record]:
    """A sentence's offset is its column in the line where it starts."""
    try:
        for line in lines:
            line.check_decoded()
    except InputError as error:
        yield error
        return
    for sentence, line in wrapped_lines.placed_sentences(lines, split):
        sentence.source = line.source
        yield sentence


FORMATS = (Format("text", read=_read_text), Format("lines", read=_read_lines))
