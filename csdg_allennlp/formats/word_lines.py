"""A sentence on each line, with spaces between words: `猫 睡 了`, or in a corpus `猫/NN 睡/VV`."""

import re
from collections.abc import Iterator

from csdg_allennlp.doc.sentence import Sentence
from csdg_allennlp.errors import InputError
from csdg_allennlp.formats.format import Format, Record, Source, attempt
from csdg_allennlp.formats.json_format import from_json
from csdg_allennlp.formats.lines import Line, is_majority
from csdg_allennlp.formats.plain_text import refuse_text_field

_TAGGED_WORD = re.compile(r"(.+)/([A-Za-z][A-Za-z-]*)")
_LONGEST_LIKELY_WORD = 6


def refuse_plain_text(source: Source) -> None:
    """Raise if the lines have too few spaces to be sentences of words."""
    sample = source.sample()
    tokens = [token for line in sample for token in line.text.split()]
    has_long_tokens = sum(map(len, tokens)) > _LONGEST_LIKELY_WORD * len(tokens)
    if len(tokens) < 2 * len(sample) and has_long_tokens:
        cause = "this is plain text; a corpus marks words with spaces, or has tags, names or arcs"
        raise InputError(cause, sample[0].source)


def _words(line: Line) -> Sentence:
    line.check_decoded()
    return from_json({"words": line.text.split()}, line.source)


def _tagged_words(line: Line) -> Sentence:
    line.check_decoded()
    words = []
    for token in line.text.split():
        if not (match := _TAGGED_WORD.fullmatch(token)):
            raise InputError(f"{token!r} is not word/TAG, as the others are", line.source)
        words.append({"form": match[1], "pos": match[2]})
    return from_json({"words": words}, line.source)


def _read(source: Source) -> Iterator[Record]:
    refuse_text_field(source)
    return (attempt(_words, line) for line in source.lines)


def _read_marked(source: Source) -> Iterator[Record]:
    tokens = (token for line in source.sample() for token in line.text.split())
    parse = _tagged_words if is_majority(map(_TAGGED_WORD.fullmatch, tokens)) else _words
    return (attempt(parse, line) for line in source.lines if line.text.strip())


FORMATS = (Format("words", read=_read, read_marked=_read_marked),)
