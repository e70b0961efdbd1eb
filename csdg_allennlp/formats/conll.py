"""The task's repeated-row format and CoNLL-U. One reader serves both."""

import itertools
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from csdg_allennlp.doc.faults import tree_mismatch
from csdg_allennlp.doc.knowledge_tags import OUTSIDE, canonical_tag
from csdg_allennlp.doc.sentence import Arc, Sentence, Spelling, Word
from csdg_allennlp.errors import InputError
from csdg_allennlp.formats.conll_writing import format_conll, format_conllu
from csdg_allennlp.formats.conllu_layers import LAYERS, read_layers
from csdg_allennlp.formats.format import Format, Record, Source, attempt
from csdg_allennlp.formats.lines import Line
from csdg_allennlp.formats.provenance import read_comment

COLUMNS = 10
_BLANKS = re.compile(r"[ \t]+")
_NUMBER = re.compile(r"[0-9]{1,9}")
_NOT_A_WORD_ID = re.compile(r"[0-9]+[-.][0-9]+")  # a multiword token or an empty node
_FIRST_ROW = re.compile(
    r"1(-\d+)?((\t[^\t]*){9}|(\s+\S+){5}\s+(\d+|_)\s+\S+\s+(_|\d\S*:\S+)\s+\S+)"
)
_NAMED_COMMENT = re.compile(r"#\s*(text|treebank|layers)\s*= ?(.*)")


def blocks(lines: Iterable[Line]) -> Iterator[list[Line]]:
    """The lines of each sentence."""
    block: list[Line] = []
    for line in lines:
        if line.text.strip():
            block.append(line)
        elif block:
            yield block
            block = []
    if block:
        yield block


def split_row(line: Line) -> list[str]:
    """The ten cells of a row, whether tabs or spaces part them."""
    row = line.text.strip(" \t")
    cells = row.split("\t")
    if len(cells) != COLUMNS:
        cells = _BLANKS.split(row)
    elif " " in row or "" in cells:
        cells = [cell.strip(" ") or "_" for cell in cells]
    if len(cells) != COLUMNS:
        raise InputError(f"expected {COLUMNS} columns, found {len(cells)}", line.source)
    return cells


def is_first_row(line: Line) -> bool:
    """Whether it looks like a sentence's first row, with tabs or with spaces."""
    return bool(_FIRST_ROW.fullmatch(line.text.strip()))


def is_comment(line: Line) -> bool:
    """Whether the line starts with `#`."""
    return line.text.lstrip(" \t").startswith("#")


def parse_block(block: list[Line]) -> Sentence:
    """The sentence of one block of lines. A fault raises, naming its line."""
    words: list[Word] = []
    other_lines: list[tuple[int, str]] = []
    comments: dict[str, str] = {}
    highest_head, its_line = 0, block[0]
    repeats = False
    for line in block:
        line.check_decoded()
        if is_comment(line):
            other_lines.append((len(words), line.text.lstrip(" \t")))
            if named := _NAMED_COMMENT.fullmatch(other_lines[-1][1]):
                comments[named[1]] = named[2].rstrip(" \t")
            continue
        cells = split_row(line)
        if _NOT_A_WORD_ID.fullmatch(cells[0]):
            other_lines.append((len(words), "\t".join(cells)))
            continue
        try:
            arcs, highest = _arcs(*cells[6:9])
        except InputError as error:
            raise InputError(str(error), line.source) from None
        if cells[0] == str(len(words) + 1):
            words.append(_word(len(words) + 1, cells, arcs))
        elif not words or cells[0] != str(len(words)):
            raise InputError(f"expected word id {len(words) + 1}, found {cells[0]!r}", line.source)
        elif cells[1] != words[-1].form:
            cause = f"word {cells[0]} is repeated as {cells[1]!r}, but was {words[-1].form!r}"
            raise InputError(cause, line.source)
        else:
            repeats = True
            words[-1].heads += [arc for arc in arcs if arc not in words[-1].heads]
        if highest > highest_head:
            highest_head, its_line = highest, line
    if highest_head > len(words):
        cause = f"head {highest_head} is out of range: the sentence has {len(words)} words"
        raise InputError(cause, its_line.source)
    if repeats or (not other_lines and _is_task_tree(words)):
        for word in words:
            word.spelling = None
    if any(word.knowledge for word in words):
        for word in words:
            word.knowledge = word.knowledge or OUTSIDE
    sentence = Sentence.from_words(words, comments.get("text"), block[0].source)
    sentence.other_lines, sentence.treebank = other_lines, comments.get("treebank")
    for _, comment in other_lines:
        read_comment(sentence, comment)
    read_layers(sentence, comments.get("layers", "").split())
    return sentence


def _is_task_tree(words: list[Word]) -> bool:
    """Whether these are the task's rows with none repeated. CoNLL-U then has DEPS to fill."""
    return any(word.spelling and word.spelling[1:4] == ("0", "Root", "_") for word in words)


def _word(number: int, cells: list[str], arcs: tuple[Arc, ...]) -> Word:
    _, form, lemma, pos, xpos, feats, head, label, deps, misc = cells
    knowledge = canonical_tag(feats)
    return Word(
        number,
        form,
        pos=None if pos == "_" else pos,
        knowledge=knowledge,
        heads=list(arcs),
        lemma=None if lemma == form else lemma,
        xpos=None if xpos == pos else xpos,
        feats=None if knowledge or feats == "_" else feats,
        misc=misc,
        spelling=Spelling(feats, head, label, deps, arcs),
    )


@lru_cache(maxsize=1 << 14)  # a corpus repeats the same few thousand
def _arcs(head: str, label: str, deps: str) -> tuple[tuple[Arc, ...], int]:
    """A row's graph arcs, and the highest head it names. Where DEPS is filled, it is the graph."""
    check_label(label)
    tree = [] if head == "_" else [Arc(_head(head), label)]
    graph = tree if deps == "_" else []
    for entry in deps.split("|") if deps != "_" else ():
        head, _, label = entry.partition(":")
        if not label:
            raise InputError(f"DEPS entry {entry!r} is not head:label")
        if not _NOT_A_WORD_ID.fullmatch(head):
            graph.append(Arc(_head(head), label))
    ordered = sorted(dict.fromkeys(graph), key=lambda arc: arc not in tree)
    return tuple(ordered), max((arc.head for arc in tree + graph), default=0)


def _head(cell: str) -> int:
    if not _NUMBER.fullmatch(cell):
        raise InputError(f"head {cell!r} is not a word id or 0")
    return int(cell)


def check_label(label: str) -> str:
    """Return the label, unless it could not be written in DEPS."""
    if "|" in label:
        raise InputError(f"the label {label!r} has a |, which separates arcs in DEPS")
    return label


def _consistent_block(block: list[Line]) -> Sentence:
    """As `parse_block`, but in a file of ours, where the tree is part of the graph, it must be."""
    sentence = parse_block(block)
    comments = (_NAMED_COMMENT.fullmatch(line) for _, line in sentence.other_lines)
    if not any(
        one and one[1] == "layers" and set(one[2].split()) & set(LAYERS) for one in comments
    ):
        return sentence
    for word in sentence.words:
        if cause := tree_mismatch(word):
            raise InputError(cause, line_of_word(block, word.id).source)
    return sentence


def line_of_word(block: list[Line], number: int) -> Line:
    """The first row of the word with this id."""
    return next(line for line in block if line.text.split()[0] == str(number))


def conll_records(lines: Iterable[Line]) -> Iterator[Record]:
    """A sentence, or its fault, for each block of lines."""
    return (attempt(parse_block, block) for block in blocks(lines))


def is_damaged_conll(source: Source) -> bool:
    """Whether a file that does not start as CoNLL was still meant to be that."""
    sample = source.sample()
    return sample[0].text.startswith("1\t") or any(map(is_first_row, sample))


def _recognises(source: Source) -> bool:
    first = next(itertools.dropwhile(is_comment, source.peek()), None)
    return first is not None and is_first_row(first)


def _read(source: Source) -> Iterator[Record]:
    return conll_records(source.lines)


def _read_marked(source: Source) -> Iterator[Record]:
    return (attempt(_consistent_block, block) for block in blocks(source.lines))


FORMATS = (
    Format("conll", (".conll",), _recognises, _read, _read_marked, format_conll),
    Format("conllu", (".conllu",), None, _read, _read_marked, format_conllu),
)
