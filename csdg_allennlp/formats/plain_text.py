"""Plain text: running text, or a sentence on each line."""

from bisect import bisect_right
from collections.abc import Callable, Iterator

from csdg_allennlp.doc.sentence import Sentence
from csdg_allennlp.errors import InputError
from csdg_allennlp.formats import wrapped_lines
from csdg_allennlp.formats.format import Format, Record, Source
from csdg_allennlp.formats.lines import Line
from csdg_allennlp.text.records import split_if_long, split_record


def refuse_text_field(source: Source) -> None:
    """Raise if the user has named a field of a file that has none."""
    if source.text_field:
        raise InputError("it is read as plain text, which has no fields; give --input")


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
    text, starts = wrapped_lines.join(lines)
    indents = [len(line.text) - len(line.text.lstrip()) if text else 0 for line in lines]
    for sentence in split(Sentence(text)):
        index = bisect_right(starts, sentence.offset) - 1
        sentence.offset += indents[index] - starts[index]
        sentence.source = lines[index].source
        yield sentence


FORMATS = (Format("text", read=_read_text), Format("lines", read=_read_lines))
