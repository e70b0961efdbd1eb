"""Filling a corpus's knowledge tags. CoNLL goes row by row, so that nothing else in it changes."""

from collections.abc import Iterable, Iterator

from csdg_allennlp.errors import InputError
from csdg_allennlp.formats import conll
from csdg_allennlp.formats.format import Source
from csdg_allennlp.formats.json_files import format_jsonl
from csdg_allennlp.formats.lines import Line
from csdg_allennlp.formats.reading import parsed_format, parsed_sentences
from csdg_allennlp.knowledge.annotator import Annotator
from csdg_allennlp.text.batching import chunks

_SENTENCES_AT_ONCE = 500


def annotate_lines(lines: Iterable[Line], annotator: Annotator) -> Iterator[str]:
    """The text of a parsed or gold file, with the annotator's tags in place of any others."""
    source = Source(iter(lines))
    if parsed_format(source) in conll.FORMATS:
        return _annotate_conll(source.lines, annotator)
    return _annotate_json(source, annotator)


def _annotate_json(source: Source, annotator: Annotator) -> Iterator[str]:
    for sentences in chunks(parsed_sentences(source), _SENTENCES_AT_ONCE):
        for sentence, tags in zip(sentences, annotator.tags(sentences), strict=True):
            for word, tag in zip(sentence.words, tags, strict=True):
                word.knowledge = tag
            yield format_jsonl(sentence)


def _annotate_conll(lines: Iterable[Line], annotator: Annotator) -> Iterator[str]:
    for blocks in chunks(conll.blocks(lines), _SENTENCES_AT_ONCE):
        sentences = [conll.parse_block(block) for block in blocks]
        for block, tags in zip(blocks, annotator.tags(sentences), strict=True):
            yield "".join(f"{_annotated(line, tags)}\n" for line in block) + "\n"


def _annotated(line: Line, tags: list[str]) -> str:
    if conll.is_comment(line):
        return line.text
    cells = conll.split_row(line)
    if "=" in cells[5]:
        raise InputError(f"column 6 holds features ({cells[5]}), which would be lost", line.source)
    if cells[0].isdigit():
        cells[5] = tags[int(cells[0]) - 1]
    return "\t".join(cells)
