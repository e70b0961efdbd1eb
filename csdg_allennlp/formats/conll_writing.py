"""Writing the task's repeated-row format and CoNLL-U."""

import re
from collections import defaultdict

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
    is_kept = any(word.spelling and word.misc for word in words)
    in_column_6 = any(w.spelling and canonical_tag(w.spelling.feats) and w.misc for w in words)
    has_upos = is_kept and XPOS not in given.get("layers", "")
    derived = [not has_upos and _lacks_upos(word) for word in words]
    layers = misc_layers(sentence, with_knowledge=not in_column_6)
    comments = {} if is_kept else {"sent_id": str(number), "text": _one_line(sentence.text)}
    comments |= {} if is_kept else provenance.comments(sentence)
    comments = {key: value for key, value in comments.items() if key not in given}
    _set_comments(rows, given, comments | {"layers": " ".join([XPOS] * any(derived) + [*layers])})
    for index, word in enumerate(words):
        misc = [word.misc] if word.misc and word.misc != "_" else []
        if "text" in comments and "Space" not in (word.misc or ""):
            misc += _spacing(sentence, index)
        misc += [entries[index] for entries in layers.values() if entries[index]]
        feats = _column_6(word, word.knowledge if in_column_6 else None)
        cells = _first_columns(word, derived[index]), feats, *_arc_columns(word)
        rows.append("\t".join((*cells, "|".join(misc) or "_")))
        rows.extend(lines_after.get(word.id, ()))
    return "\n".join(rows) + "\n\n"


def _lacks_upos(word: Word) -> bool:
    return bool(word.pos) and word.pos not in UNIVERSAL_TAGS and word.xpos in (None, "_", word.pos)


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


def _spacing(sentence: Sentence, index: int) -> list[str]:
    words = sentence.words
    if index + 1 < len(words):
        gap: str | None = sentence.text[words[index].end : words[index + 1].start]
    else:
        gap = sentence.space_after
    if gap is None or gap == " ":
        return []
    escaped = "".join(_SPACE_ESCAPES.get(space) or f"\\u{ord(space):04X}" for space in gap)
    return [f"SpacesAfter={escaped}" if gap else "SpaceAfter=No"]


def _arc_columns(word: Word) -> tuple[str, str, str]:
    if spelling := word.arc_spelling:
        return spelling.head, spelling.label, spelling.deps
    if not word.heads:
        return "_", "_", "_"
    deps = "|".join(f"{head}:{label}" for head, label in sorted(arc[:2] for arc in word.heads))
    return str(word.heads[0].head), word.heads[0].label, deps
