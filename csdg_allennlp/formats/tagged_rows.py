"""A character or a word on each line, then its BIO or BMES tag."""

import itertools
import re
from collections.abc import Iterator
from functools import partial

from csdg_allennlp.doc.characters import HAN
from csdg_allennlp.doc.knowledge_tags import OUTSIDE, canonical_type, tagged_spans
from csdg_allennlp.doc.sentence import Sentence, Word
from csdg_allennlp.errors import InputError
from csdg_allennlp.formats.conll import blocks, is_first_row
from csdg_allennlp.formats.format import Format, Record, Source, attempt
from csdg_allennlp.formats.json_format import from_json
from csdg_allennlp.formats.lines import Line, is_majority

_TAG = re.compile(r"O|([BIMES])(?:[-_]([^|\0]+))?")
_LONE_TAG = re.compile(r'(?:^|[\s,;"])(?:O|[BIMES](?:[-_][^\s,;"]+)?)(?:$|[\s,;"])')
_HAN_WORD = re.compile(f"[{HAN}]{{2}}")


def _recognises(source: Source) -> bool:
    """Whether most rows end in a tag. Wrong columns count, so that the reader names the fault."""
    sample = source.sample()
    if any(map(is_first_row, sample)):
        return False
    rows = (line.text.split() for line in sample)
    has_tag_column = is_majority(len(r) == 2 and r[1].isascii() and r[1].isupper() for r in rows)
    return has_tag_column or is_majority(_LONE_TAG.search(line.text) for line in sample)


def _read_marked(source: Source) -> Iterator[Record]:
    source.lines = (line for line in source.lines if not line.text.startswith("-DOCSTART-"))
    rows = [line.text.split() for line in source.sample()]
    tags = [match for row in rows if (match := _TAG.fullmatch(row[-1]))]
    parse = partial(
        _parse_tagged,
        marks_names=any(tag[0] == OUTSIDE or tag[2] for tag in tags),
        has_words=any(_HAN_WORD.search(row[0]) for row in rows),
    )
    return (attempt(parse, block) for block in blocks(source.lines))


def _parse_tagged(block: list[Line], marks_names: bool, has_words: bool) -> Sentence:
    """Tags without types mark words. Typed ones mark names, over characters or over words."""
    tokens, tags, is_closed = [], [], True
    for line in block:
        line.check_decoded()
        *token, cell = line.text.split()
        if len(token) > 1 or not (tag := _TAG.fullmatch(cell)):
            raise InputError("expected a character or word, then a BIO or BMES tag", line.source)
        if tag[1] and bool(tag[2]) != marks_names:
            raise InputError(f"only some tags have a type, unlike {cell!r}", line.source)
        tokens.append(token[0] if token else " ")
        prefix = "B" if is_closed or tag[1] in ("B", "S") else "I"
        tags.append(f"{prefix}-{canonical_type(tag[2] or '')}" if tag[1] else OUTSIDE)
        is_closed = tag[1] in ("E", "S")
    spans, source = tagged_spans(tags), block[0].source
    if not marks_names:
        forms = " ".join("".join(tokens[first:stop]) for first, stop, _ in spans).split()
        return from_json({"words": forms}, source)
    if has_words:
        sentence = Sentence.from_words([Word(*one) for one in enumerate(tokens, 1)], None, source)
        places = [(word.start, word.end) for word in sentence.words]
    else:
        sentence = Sentence("".join(tokens), source=source)
        places = list(itertools.pairwise(itertools.accumulate(map(len, tokens), initial=0)))
    sentence.names = [(places[first][0], places[stop - 1][1], kind) for first, stop, kind in spans]
    return sentence


FORMATS = (Format("tags", recognises=_recognises, read_marked=_read_marked),)
