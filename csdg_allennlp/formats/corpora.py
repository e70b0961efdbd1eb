"""Training corpora, which may mark any of words, tags, names and arcs."""

import itertools
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

from csdg_allennlp.doc.knowledge_tags import OUTSIDE, canonical_type, tagged_spans
from csdg_allennlp.doc.sentence import MAX_WORDS, Sentence, Word
from csdg_allennlp.errors import InputError
from csdg_allennlp.formats import conll
from csdg_allennlp.formats.json_format import from_json
from csdg_allennlp.formats.lines import Line, StrPath, read_lines, sampled
from csdg_allennlp.formats.readers import (
    Record,
    attempt,
    conll_records,
    json_records,
    structured_kind,
)

_TAG = re.compile(r"O|([BIMES])(?:[-_]([^|\0]+))?")
_LONE_TAG = re.compile(r'(?:^|[\s,;"])(?:O|[BIMES](?:[-_][^\s,;"]+)?)(?:$|[\s,;"])')
_TAGGED_WORD = re.compile(r"(.+)/([A-Za-z][A-Za-z-]*)")
_HAN_WORD = re.compile("[一-鿿]{2}")
_LONGEST_LIKELY_WORD = 6

Reader = Callable[[Iterable[Line]], Iterator[Record]]


def corpus_records(
    path: StrPath | None,
    encoding: str | None = None,
    kind: str | None = None,
    name: str | None = None,
) -> Iterator[Record]:
    """Without `kind`, the format is known by the first lines."""
    if kind not in (None, *_READERS):
        raise InputError(f"a corpus format is one of {', '.join(_READERS)}, not {kind!r}")
    lines = read_lines(path, encoding, name)
    sample, lines = sampled(lines)
    if sample:
        for record in _READERS[kind or _format_of(sample)](lines):
            if isinstance(record, InputError) or record.words or record.text.strip():
                yield attempt(_learnable, record)


def _learnable(record: Record) -> Record:
    if isinstance(record, Sentence):
        record.check_length()
        if not record.words and record.names is None:
            raise InputError('the record has no "words" or "entities"', record.source)
        if not record.words and len(record.text) > MAX_WORDS:
            cause = f"the text has over {MAX_WORDS:,} characters; split it into sentences"
            raise InputError(cause, record.source)
    return record


def marked_types(sentences: Iterable[Sentence]) -> frozenset[str]:
    """A corpus is taken to mark every name of the types that occur in it, and no others."""
    return frozenset(kind for sentence in sentences for *_, kind in sentence.names or ())


def _most(votes: Sequence[object]) -> bool:
    return 2 * sum(map(bool, votes)) > len(votes)


def _format_of(sample: list[Line]) -> str:
    rows = [line.text.split() for line in sample]
    structured = structured_kind(sample)[0]
    if structured == "jsonl" or any(map(conll.is_first_row, sample)):
        return structured or "conll"
    # Also where the columns are wrong, so that the reader of tags says so.
    is_column = [len(row) == 2 and row[1].isascii() and row[1].isupper() for row in rows]
    if _most(is_column) or _most([_LONE_TAG.search(line.text) for line in sample]):
        return "tags"
    if structured or sample[0].text.startswith("1\t"):
        return "conll"  # broken, as its reader will say
    tokens = [token for row in rows for token in row]
    if len(tokens) < 2 * len(rows) and sum(map(len, tokens)) > _LONGEST_LIKELY_WORD * len(tokens):
        cause = "this is plain text; a corpus marks words with spaces, or has tags, names or arcs"
        raise InputError(cause, sample[0].source)
    return "words"


def _word_records(lines: Iterable[Line]) -> Iterator[Record]:
    """`猫 睡 了`, or `猫/NN 睡/VV 了/AS`."""
    sample, lines = sampled(lines)
    is_tagged = _most([_TAGGED_WORD.fullmatch(w) for line in sample for w in line.text.split()])

    def parse(line: Line) -> Sentence:
        line.check_decoded()
        tokens = line.text.split()
        if not is_tagged:
            return from_json({"words": tokens}, line.source)
        words = []
        for token in tokens:
            if not (match := _TAGGED_WORD.fullmatch(token)):
                raise InputError(f"{token!r} is not word/TAG, as the others are", line.source)
            words.append({"form": match[1], "pos": match[2]})
        return from_json({"words": words}, line.source)

    return (attempt(parse, line) for line in lines if line.text.strip())


def _tag_records(lines: Iterable[Line]) -> Iterator[Record]:
    """A character or a word on each line, then its BIO or BMES tag."""
    sample, lines = sampled(line for line in lines if not line.text.startswith("-DOCSTART-"))
    rows = [line.text.split() for line in sample]
    tags = [match for row in rows if (match := _TAG.fullmatch(row[-1]))]
    parse = partial(
        _parse_tagged,
        marks_names=any(tag[0] == OUTSIDE or tag[2] for tag in tags),
        has_words=any(_HAN_WORD.search(row[0]) for row in rows),
    )
    return (attempt(parse, block) for block in conll.blocks(lines))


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


_READERS: dict[str, Reader] = {
    "conll": conll_records,
    "jsonl": partial(json_records, annotated=True),
    "words": _word_records,
    "tags": _tag_records,
}
CORPUS_FORMATS = tuple(_READERS)
