"""Writing the task's repeated-row format and CoNLL-U."""

import itertools
import re
from collections import defaultdict
from collections.abc import Container
from functools import lru_cache

from csdg_allennlp.doc.knowledge_tags import canonical_tag
from csdg_allennlp.doc.pos_tags import UNIVERSAL_TAGS, universal_tag
from csdg_allennlp.doc.sentence import Sentence, Word
from csdg_allennlp.formats import provenance
from csdg_allennlp.formats.conllu_layers import LAYERS, XPOS, misc_layers, name_tags

_LINE_BREAK = re.compile("[\n\r\v\f\x1c-\x1e\x85\u2028\u2029]")
_COMMENT_KEY = re.compile(r'#\s*(meta::".*?"|[\w:]+)\s*=')
_SPACE_ESCAPES = {" ": r"\s", "\t": r"\t", "\r": r"\r", "\n": r"\n"}


def _first_columns(word: Word, derives_upos: bool = False) -> str:
    pos = word.pos or "_"
    tags = f"{universal_tag(pos)}\t{pos}" if derives_upos else f"{pos}\t{word.xpos or pos}"
    return f"{word.id}\t{word.form}\t{word.lemma or word.form}\t{tags}"


def _column_6(word: Word, tag: str | None) -> str:
    if word.spelling and not word.feats and tag and canonical_tag(word.spelling.feats) == tag:
        return word.spelling.feats
    return word.feats or tag or "_"


def format_conll(sentence: Sentence, number: int = 1) -> str:
    """The task's format: a word repeats its row for each head."""
    rows = []
    tags = [word.knowledge for word in sentence.words]
    if sentence.names is not None and not any(tags):
        tags = [*name_tags(sentence)]
    for word, tag in zip(sentence.words, tags, strict=True):
        first, misc = f"{_first_columns(word)}\t{_column_6(word, tag)}", word.misc or "_"
        arcs = [f"{arc.head}\t{arc.label}" for arc in word.heads] or ["_\t_"]
        rows += [f"{first}\t{arc}\t_\t{misc}\n" for arc in arcs]
    return "".join(rows) + "\n" if rows else ""


def format_conllu(sentence: Sentence, number: int = 1) -> str:
    """The primary tree in HEAD and DEPREL, and the graph in DEPS.

    A sentence that came from CoNLL-U and was not parsed again keeps its own layout.
    """
    words = sentence.words
    lines_after: dict[int, list[str]] = defaultdict(list)
    for position, line in sentence.other_lines:
        lines_after[position].append(line)
    rows = lines_after[0]
    if not words:
        return "\n".join(rows) + "\n\n" if rows else ""
    given = {match[1]: row for row in rows if (match := _COMMENT_KEY.match(row))}
    # Only words from CoNLL rows have a MISC, and parsing a graph takes their spelling away.
    spellings = [word.spelling for word in words if word.spelling and word.misc]
    in_column_6 = any(canonical_tag(spelling.feats) for spelling in spellings)
    has_upos = bool(spellings) and XPOS not in given.get("layers", "")
    derived = [not has_upos and _lacks_upos(word.pos, word.xpos) for word in words]
    layers = misc_layers(sentence, with_knowledge=not in_column_6)
    comments = {} if spellings else _new_comments(sentence, number, given)
    _set_comments(rows, given, comments | {"layers": " ".join([XPOS] * any(derived) + [*layers])})
    misc = [[word.misc if word.misc != "_" else None for word in words]]
    misc += [_spacing(sentence)] if "text" in comments else []
    for word, derives_upos, *entries in zip(words, derived, *misc, *layers.values(), strict=True):
        feats = _column_6(word, word.knowledge if in_column_6 else None)
        last = "|".join(filter(None, entries)) or "_"
        rows.append(f"{_first_columns(word, derives_upos)}\t{feats}\t{_arc_columns(word)}\t{last}")
        if word.id in lines_after:
            rows += lines_after[word.id]
    return "\n".join(rows) + "\n\n"


def _new_comments(sentence: Sentence, number: int, given: Container[str]) -> dict[str, str]:
    own = {"sent_id": str(number), "text": _one_line(sentence.text)} | provenance.comments(sentence)
    return {key: value for key, value in own.items() if key not in given}


@lru_cache(maxsize=1024)
def _lacks_upos(pos: str | None, xpos: str | None) -> bool:
    return bool(pos) and pos not in UNIVERSAL_TAGS and xpos in (None, "_", pos)


def _one_line(text: str) -> str:
    return _LINE_BREAK.sub(" ", text).strip()


def _set_comments(rows: list[str], given: dict[str, str], comments: dict[str, str]) -> None:
    """New ones go after the other comments, and before a multiword token's row."""
    end = sum(row.startswith("#") for row in rows)
    for key, value in comments.items():
        if value and key in given:
            rows[rows.index(given[key])] = f"# {key} = {value}"
        elif value:
            rows.insert(end, f"# {key} = {value}")
            end += 1
        elif key == "layers" and any(layer in given.get(key, "") for layer in LAYERS):
            rows.remove(given[key])  # parsing has taken away the layers that it names


def _spacing(sentence: Sentence) -> list[str | None]:
    """For each word, the entry in MISC for what follows it, unless it has such an entry."""
    words, text = sentence.words, sentence.text
    gaps = [text[word.end : after.start] for word, after in itertools.pairwise(words)]
    return [
        None if word.misc and "Space" in word.misc else _gap_entry(gap)
        for word, gap in zip(words, [*gaps, sentence.space_after], strict=True)
    ]


def _gap_entry(gap: str | None) -> str | None:
    if gap == "":
        return "SpaceAfter=No"
    if gap is None or gap == " ":
        return None
    escaped = "".join(_SPACE_ESCAPES.get(space) or f"\\u{ord(space):04X}" for space in gap)
    return f"SpacesAfter={escaped}"


def _arc_columns(word: Word) -> str:
    """HEAD, DEPREL and DEPS."""
    if word.spelling and (spelling := word.arc_spelling):
        return f"{spelling.head}\t{spelling.label}\t{spelling.deps}"
    if not word.heads:
        return "_\t_\t_"
    head, label, _, _ = word.heads[0]
    if len(word.heads) == 1:
        return f"{head}\t{label}\t{head}:{label}"
    deps = "|".join(f"{head}:{label}" for head, label in sorted(arc[:2] for arc in word.heads))
    return f"{head}\t{label}\t{deps}"
