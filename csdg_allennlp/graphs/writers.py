"""A sentence as text in each of the three formats."""

import json
import re
from collections import defaultdict
from collections.abc import Callable

from csdg_allennlp.graphs.knowledge_tags import canonical_tag
from csdg_allennlp.graphs.sentence import Sentence, Word

_LINE_BREAK = re.compile("[\n\r\v\f\x1c-\x1e\x85\u2028\u2029]")


def _first_columns(word: Word) -> str:
    pos = word.pos or "_"
    feats = word.feats or word.knowledge or "_"
    if word.spelling and canonical_tag(word.spelling.feats) == feats:
        feats = word.spelling.feats
    return f"{word.id}\t{word.form}\t{word.lemma or word.form}\t{pos}\t{word.xpos or pos}\t{feats}"


def format_conll(sentence: Sentence) -> str:
    """The task's format: a word repeats its row for each head."""
    rows = []
    for word in sentence.words:
        first, misc = _first_columns(word), word.misc or "_"
        arcs = [f"{arc.head}\t{arc.label}" for arc in word.heads] or ["_\t_"]
        rows += [f"{first}\t{arc}\t_\t{misc}\n" for arc in arcs]
    return "".join(rows) + "\n" if rows else ""


def format_conllu(sentence: Sentence) -> str:
    """CoNLL-U: the primary tree in HEAD and DEPREL, and the graph in DEPS."""
    words = sentence.words
    lines_after: dict[int, list[str]] = defaultdict(list)
    for position, line in sentence.other_lines:
        lines_after[position].append(line)
    # Words from a CoNLL file have their MISC. The others get their spacing written out.
    from_text = bool(words) and words[0].misc is None
    if from_text:
        lines_after[0].append(f"# text = {_LINE_BREAK.sub(' ', sentence.text).strip()}")
    rows = lines_after[0]
    for word in words:
        touches_next = from_text and word.id < len(words) and words[word.id].start == word.end
        misc = word.misc or ("SpaceAfter=No" if touches_next else "_")
        rows.append("\t".join((_first_columns(word), *_arc_columns(word), misc)))
        rows.extend(lines_after.get(word.id, ()))
    return "\n".join(rows) + "\n\n" if rows else ""


def _arc_columns(word: Word) -> tuple[str, str, str]:
    if spelling := word.arc_spelling:
        return spelling.head, spelling.label, spelling.deps
    if not word.heads:
        return "_", "_", "_"
    deps = "|".join(f"{head}:{label}" for head, label in sorted(arc[:2] for arc in word.heads))
    return str(word.heads[0].head), word.heads[0].label, deps


def format_jsonl(sentence: Sentence) -> str:
    return json.dumps(sentence.to_json(), ensure_ascii=False, check_circular=False) + "\n"


WRITERS: dict[str, Callable[[Sentence], str]] = {
    "conll": format_conll,
    "conllu": format_conllu,
    "jsonl": format_jsonl,
}
