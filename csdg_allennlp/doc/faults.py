"""What keeps a sentence's arcs from being a graph of the task."""

import difflib
import graphlib
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from csdg_allennlp.doc.sentence import Sentence, Word
from csdg_allennlp.errors import InputError


class Fault(NamedTuple):
    """A fault at the word with this id. `cause` follows "the sentence has"."""

    word: int
    cause: str


def find_cycle(heads: Mapping[int, Iterable[int]]) -> list[int]:
    """The ids on one cycle, each the head of the next, ending as they start. Or none."""
    try:
        graphlib.TopologicalSorter(heads).prepare()
    except graphlib.CycleError as error:
        return error.args[1]
    return []


def tree_mismatch(word: Word) -> str | None:
    """How the HEAD and DEPREL that a word was read with disagree with its DEPS, if they do."""
    if not word.spelling or word.spelling.deps == "_" or word.tree_arc in (None, *word.heads):
        return None
    _, head, label, deps, _ = word.spelling
    # ConlluEditor saves the DEPREL of every root as `root`.
    if (head, label) == ("0", "root") and any(arc.head == 0 for arc in word.heads):
        return None
    return f"HEAD and DEPREL say {head}:{label}, but DEPS says {deps}; change both"


def check_trees(sentence: Sentence) -> None:
    """Refuse a sentence in which it is unclear which arcs a word has."""
    for word in sentence.words:
        if cause := tree_mismatch(word):
            raise InputError(f"word {word.id}: {cause}", sentence.source)


def graph_faults(sentence: Sentence) -> Iterator[Fault]:
    """Too few or too many roots, and a cycle. A partly annotated sentence may lack its root."""
    roots = [word.id for word, _ in sentence.dependents(0)]
    if len(roots) > 1:
        yield Fault(roots[1], "several roots")
    elif not roots and sentence.words and all(word.heads for word in sentence.words):
        yield Fault(1, "no root")
    if cycle := find_cycle({word.id: [arc.head for arc in word.heads] for word in sentence.words}):
        yield Fault(min(cycle), f"a cycle through words {' → '.join(map(str, cycle))}")


def near_twin(name: str, known: Iterable[str]) -> str | None:
    """The known name that this one is most likely a slip for. Of equals, the last wins."""
    spellings = {other.lower(): other for other in known}
    twins = difflib.get_close_matches(name.lower(), spellings, n=1, cutoff=0.8)
    return spellings[twins[0]] if twins else None
