"""Joining lines that were broken to fit a page, as in text copied from a PDF."""

import re
from collections.abc import Iterable, Iterator

from csdg_allennlp.formats.lines import Line

_FINISHED = re.compile(r"[。！？!?…][”’」』）)\"]*\s*$")
_NEW_ITEM = re.compile(
    r"\u3000\u3000|\s*(?:[•●■◆▪]|[0-9]{1,2}[.、．](?![0-9])|[一二三四五六七八九十]+、)"
)
_MOST_LINES = 1000


def paragraphs(lines: Iterable[Line]) -> Iterator[list[Line]]:
    """A run ends at a blank line or a sentence's end, and before an indent or a list item."""
    run: list[Line] = []
    for line in lines:
        if run and (not line.text.strip() or _NEW_ITEM.match(line.text)):
            yield run
            run = []
        if line.text.strip():
            run.append(line)
            if _FINISHED.search(line.text[-50:]) or len(run) == _MOST_LINES:
                yield run
                run = []
    if run:
        yield run


def join(lines: list[Line]) -> tuple[str, list[int]]:
    """The text, and where in it each line starts. Latin words get a space."""
    text, starts = "", []
    for line in lines:
        own = line.text.strip()
        if text and text[-1].isascii() and text[-1] != "-" and own[0].isascii():
            text += "" if text[-1].isdigit() and own[0].isdigit() else " "
        starts.append(len(text))
        text += own
    return text, starts
