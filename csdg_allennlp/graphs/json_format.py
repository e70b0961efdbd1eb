"""Reading JSON: requests to parse, and parsed sentences."""

import itertools
import re
from collections.abc import Mapping
from typing import Any

from csdg_allennlp.errors import InputError
from csdg_allennlp.graphs import soft_targets
from csdg_allennlp.graphs.conll import check_label
from csdg_allennlp.graphs.files import LONE_SURROGATE
from csdg_allennlp.graphs.knowledge_tags import Span, canonical_tag, canonical_type
from csdg_allennlp.graphs.sentence import Arc, Sentence, Word

_WORD_KEYS = ("pos", "knowledge", "lemma", "xpos", "feats", "misc")
# What would break a CoNLL row, or cannot be written as UTF-8.
_UNWRITABLE = re.compile("[\t\n\r\ud800-\udfff]")


def from_json(record: Any, source: str = "", annotated: bool = False) -> Sentence:
    """Read `{"text": ...}`, `{"words": [...], "pos": [...]}` or what `Sentence.to_json` gives.

    Only an `annotated` record's `entities` and `soft` are read: in a request they are not ours.
    """
    try:
        sentence = _sentence(record)
        if annotated and record.get("entities") is not None:
            sentence.names = _names(record["entities"], record.get("text"), sentence)
        if annotated and record.get("soft") is not None:
            sentence.soft = soft_targets.from_json(record["soft"], sentence)
    except InputError as error:
        raise InputError(str(error), source) from None
    sentence.source = source
    return sentence


def _sentence(record: Any) -> Sentence:
    if not isinstance(record, Mapping) or not ("text" in record or "words" in record):
        raise InputError('expected an object with "text" or "words"')
    text, entries = record.get("text"), record.get("words")
    if text is not None or entries is None:
        if not isinstance(text, str):
            raise InputError('"text" must be a string')
        if LONE_SURROGATE.search(text):
            raise InputError('"text" has a lone surrogate, which is no character')
    if entries is None:
        if tags := [key for key in _WORD_KEYS if record.get(key) is not None]:
            raise InputError(f'"{tags[0]}" needs "words"')
        return Sentence(text or "")
    if not isinstance(entries, list | tuple):
        raise InputError('"words" must be a list')
    fields = [dict(entry) if isinstance(entry, Mapping) else {"form": entry} for entry in entries]
    for key in _WORD_KEYS:
        if (values := record.get(key)) is None:
            continue
        if not isinstance(values, list | tuple) or len(values) != len(fields):
            raise InputError(f'"{key}" must be a list with one entry for each of the words')
        for entry, value in zip(fields, values, strict=True):
            entry[key] = value
    words = [_word(number, entry, len(fields)) for number, entry in enumerate(fields, 1)]
    sentence = Sentence.from_words(words, text)
    if record.get("treebank") is not None:
        sentence.treebank = _cell(record["treebank"], "treebank")
    return sentence


def _names(entries: Any, text: str | None, sentence: Sentence) -> list[Span]:
    if not isinstance(entries, list) or not all(isinstance(one, Mapping) for one in entries):
        raise InputError('"entities" must be a list of objects with "start", "end" and "type"')
    if entries and text != sentence.text:
        raise InputError('"entities" needs the "text" that its offsets and the words are from')
    names = set()
    for entry in entries:
        start, end = entry.get("start"), entry.get("end")
        if (
            type(start) is not int
            or type(end) is not int
            or not 0 <= start < end <= len(text or "")
        ):
            raise InputError(f"the entity from {start!r} to {end!r} is not inside the text")
        name = sentence.text[start:end]
        if entry.get("text", name) != name or name.isspace():
            raise InputError(f"the entity from {start} to {end} spans {name!r}; ends are exclusive")
        kind = canonical_type(_cell(entry.get("type"), "an entity's type").strip())
        start, end = end - len(name.lstrip()), start + len(name.rstrip())
        names.add((start, end, "_".join(kind.replace("|", " ").split())))
    ordered = sorted(names)
    for earlier, later in itertools.pairwise(ordered):
        if later[0] < earlier[1]:
            raise InputError(f"the entities at {earlier[0]} and {later[0]} overlap")
    return ordered


def _word(number: int, entry: dict[str, Any], length: int) -> Word:
    if entry.get("id", number) != number:
        raise InputError(f"expected word id {number}, found {entry['id']!r}")
    word = Word(number, _cell(entry.get("form"), f"word {number}"))
    for key in _WORD_KEYS:
        if entry.get(key) is not None:
            setattr(word, key, _cell(entry[key], f"{key} of word {number}"))
    if word.pos == "_":
        word.pos = None
    if word.knowledge is not None:
        word.knowledge = canonical_tag(word.knowledge)
        if word.knowledge is None:
            raise InputError(f"knowledge of word {number} must be O, B-type or I-type")
    arcs = entry.get("heads", [])
    if not isinstance(arcs, list) or not all(isinstance(arc, Mapping) for arc in arcs):
        raise InputError(f"heads of word {number} must be a list of objects")
    for arc in arcs:
        head, probability = arc.get("head"), arc.get("probability")
        if type(head) is not int or not 0 <= head <= length:
            raise InputError(f"head {head!r} of word {number} is out of range")
        if probability is not None and (
            type(probability) not in (int, float) or not 0 <= probability <= 1
        ):
            raise InputError(f"probability of word {number} must be from 0 to 1")
        label = check_label(_cell(arc.get("label"), f"label of word {number}"))
        word.heads.append(Arc(head, label, probability))
    return word


def _cell(value: Any, name: str) -> str:
    if not isinstance(value, str) or not value:
        raise InputError(f"{name} must be a non-empty string")
    if not value.strip(" \t\n\r"):
        raise InputError(f"{name} is only white space, which lies between words; leave it out")
    if _UNWRITABLE.search(value):
        raise InputError(f"{name} must be text without tabs, line breaks or lone surrogates")
    return value
