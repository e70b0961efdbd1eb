"""Joining lines that were broken to fit a page, as in text copied from a PDF."""

import itertools
import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator

from csdg_allennlp.doc.sentence import Sentence
from csdg_allennlp.formats.lines import Line
from csdg_allennlp.text.records import share_record, split_record

_FINISHED = re.compile(r"[。！？!?…][”’」』）)\"]*\s*$")
_NEW_ITEM = re.compile(
    r"\u3000\u3000|\s*(?:[•●■◆▪]|[0-9]{1,2}[.、．](?![0-9])|[一二三四五六七八九十]+、)"
)
_MOST_LINES = 1000
# In columns, where a Chinese character takes two. Beside a line as wide as a page, one that stops
# well short of it is a heading.
_NARROWEST_PAGE, _SHORT_SHARE = 30, 2 / 3


def paragraphs(lines: Iterable[Line]) -> Iterator[list[Line]]:
    """The runs of lines to join.

    A run ends at a blank line, a sentence's end or a heading, and before an indent or a list item.
    """
    run: list[Line] = []
    for line in lines:
        if run and (not line.text.strip() or _NEW_ITEM.match(line.text) or _ends_short(run, line)):
            yield run
            run = []
        if line.text.strip():
            run.append(line)
            if _FINISHED.search(line.text[-50:]) or len(run) == _MOST_LINES:
                yield run
                run = []
    if run:
        yield run


def _ends_short(run: list[Line], following: Line) -> bool:
    """Whether the run's last line stops well short of the page's edge, and not at a comma."""
    page = max(_width(line) for line in (*run[-2:], following))
    is_short = page >= _NARROWEST_PAGE and _width(run[-1]) < _SHORT_SHARE * page
    return is_short and not run[-1].text.rstrip().endswith(tuple("，,、"))


def _width(line: Line) -> int:
    text = line.text.rstrip()
    return 2 * len(text) - len(text.encode("ascii", "ignore"))


def joined_sentences(whole: Sentence) -> list[Sentence]:
    """A record's sentences with their lines joined. Their offsets index its text as it was."""
    parts = whole.text.splitlines(keepends=True)
    places = list(itertools.accumulate(map(len, parts), initial=whole.offset))
    sentences = []
    for run in paragraphs(Line("", *entry) for entry in enumerate(parts)):
        for sentence, line in placed_sentences(run, split_record):
            sentence.offset += places[line.number]
            sentences.append(sentence)
    return share_record(whole, sentences)


def placed_sentences(
    lines: list[Line], split: Callable[[Sentence], list[Sentence]]
) -> Iterator[tuple[Sentence, Line]]:
    """The sentences of the joined lines, each with the line where it starts, at its `offset`."""
    text, starts = _join(lines)
    indents = [len(line.text) - len(line.text.lstrip()) if text else 0 for line in lines]
    for sentence in split(Sentence(text)):
        index = bisect_right(starts, sentence.offset) - 1
        sentence.offset += indents[index] - starts[index]
        yield sentence, lines[index]


def _join(lines: list[Line]) -> tuple[str, list[int]]:
    """The text, and where in it each line starts. Latin words and numbers get a space."""
    text, starts = "", []
    for line in lines:
        own = line.text.strip()
        if text and text[-1].isascii() and text[-1] != "-" and own[0].isascii():
            text += " "
        starts.append(len(text))
        text += own
    return text, starts
