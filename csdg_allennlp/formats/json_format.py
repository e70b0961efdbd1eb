"""One JSON record as a sentence: a request to parse, or a parsed sentence."""

import itertools
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from csdg_allennlp.doc.events import check_events
from csdg_allennlp.doc.fields import without_nan
from csdg_allennlp.doc.knowledge_tags import TypedSpan, canonical_tag, own_type
from csdg_allennlp.doc.sentence import Arc, Origin, Sentence, Word
from csdg_allennlp.errors import InputError
from csdg_allennlp.formats import soft_targets
from csdg_allennlp.formats.conll import check_label
from csdg_allennlp.formats.dates import date_of
from csdg_allennlp.formats.format import Record
from csdg_allennlp.formats.lines import LONE_SURROGATE
from csdg_allennlp.formats.wrapped_lines import joined_sentences
from csdg_allennlp.text.records import split_record

_WORD_KEYS = ("pos", "knowledge", "lemma", "xpos", "feats", "misc")
_KEYS = ("text", "words", "treebank", *_WORD_KEYS)
_OUTPUT_KEYS = ("file", "line", "offset", "meta", "reference_date")
_ANNOTATION_KEYS = ("entities", "soft", "marks_events")
# What would break a CoNLL row, or cannot be written as UTF-8.
_UNWRITABLE = re.compile("[\t\n\r\ud800-\udfff]")


def from_json(record: Any, source: str = "", annotated: bool = False) -> Sentence:
    """Read `{"text": ...}`, `{"words": [...], "pos": [...]}` or what `Sentence.to_json` gives.

    Only an `annotated` record's entities, events and `soft` are read: a request gets new ones.
    """
    if not isinstance(record, Mapping):
        raise InputError('expected an object with "text" or "words"', source)
    is_ours = _is_our_output(record)
    own = (*_KEYS, *_OUTPUT_KEYS * is_ours, *_ANNOTATION_KEYS * (is_ours or annotated))
    meta = {str(key): value for key, value in record.items() if key not in own}
    if is_ours and isinstance(record.get("meta"), Mapping):
        meta = dict(record["meta"]) | meta
    meta = without_nan(meta)
    with _located(source, meta):
        sentence = _sentence(record)
        sentence.reference_date = date_of(record.get("reference_date")) if is_ours else None
        if annotated and record.get("entities") is not None:
            sentence.names = _names(record["entities"], record.get("text"), sentence)
        if annotated:
            _read_events(record, sentence)
        if annotated and record.get("soft") is not None:
            sentence.soft = soft_targets.from_json(record["soft"], sentence)
    sentence.source, sentence.meta = source, meta or None
    file, line, offset = (record.get(key) if is_ours else None for key in _OUTPUT_KEYS[:3])
    if isinstance(file, str) and isinstance(line, int):
        sentence.origin = Origin(file, line)
    sentence.offset = offset if isinstance(offset, int) else 0
    return sentence


def from_text_field(record: Any, field: str, source: str = "") -> Sentence:
    """Raw text from the field that the user names. All other fields are the user's."""
    if not isinstance(record, Mapping):
        raise InputError(f"expected an object with {field!r}", source)
    meta = {key: without_nan(value) for key, value in record.items() if key != field}
    with _located(source, meta):
        if field not in record:
            raise InputError(f"there is no field {field!r} among: {', '.join(meta)}")
        return Sentence(_text(record[field], field), meta=meta or None, source=source)


def record_sentences(
    record: Any, source: str, text_field: str | None, join_lines: bool
) -> list[Record]:
    """The sentences to parse of a JSON record or a table's row, or else its fault."""
    if isinstance(record, InputError):
        return [record]
    try:
        if text_field:
            whole = from_text_field(record, text_field, source)
        else:
            whole = from_json(record, source)
    except InputError as error:
        return [error]
    split = joined_sentences if join_lines and not whole.words else split_record
    return [*split(whole)] or [whole]


def is_error_line(record: Any) -> bool:
    """What stands for a bad record in our output."""
    return isinstance(record, Mapping) and "error" in record and not {"text", "words"} & set(record)


def _is_our_output(record: Mapping[str, Any]) -> bool:
    words = record.get("words")
    is_listed = isinstance(words, list) and "text" in record
    return is_listed and all(isinstance(word, Mapping) and "heads" in word for word in words or ())


@contextmanager
def _located(source: str, meta: dict[str, Any]) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        located = InputError(str(error), source)
        located.meta = meta
        raise located from None


def _text(value: Any, field: str) -> str:
    if not isinstance(value, str):
        raise InputError(f'"{field}" must be a string')
    if LONE_SURROGATE.search(value):
        raise InputError(f'"{field}" has undecodable bytes or a lone surrogate')
    return value


def _sentence(record: Mapping[str, Any]) -> Sentence:
    if "text" not in record and "words" not in record:
        cause = 'expected an object with "text" or "words"'
        keys = ", ".join(map(str, record))
        raise InputError(f"{cause}; or give --text-field one of: {keys}" if keys else cause)
    text, entries = record.get("text"), record.get("words")
    if text is not None or entries is None:
        text = _text(text, "text")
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


def _names(entries: Any, text: str | None, sentence: Sentence) -> list[TypedSpan]:
    if not isinstance(entries, list) or not all(isinstance(one, Mapping) for one in entries):
        raise InputError('"entities" must be a list of objects with "start", "end" and "type"')
    if entries and text != sentence.text:
        raise InputError('"entities" needs the "text" that its offsets and the words are from')
    names = set()
    for entry in entries:
        start, end = (_whole(entry.get(key), f"an entity's {key}") for key in ("start", "end"))
        if not 0 <= start < end <= len(text or ""):
            raise InputError(f"the entity from {start} to {end} is not inside the text")
        name = sentence.text[start:end]
        if entry.get("text", name) != name or name.isspace():
            raise InputError(f"the entity from {start} to {end} spans {name!r}; ends are exclusive")
        kind = own_type(_cell(entry.get("type"), "an entity's type"))
        start, end = end - len(name.lstrip()), start + len(name.rstrip())
        names.add((start, end, kind))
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
    word.heads = _arcs(entry.get("heads", []), "heads", number, length)
    return word


def _read_events(record: Mapping[str, Any], sentence: Sentence) -> None:
    """A sentence marks events if it says so, or if any of its words is a predicate."""
    for word, entry in zip(sentence.words, record.get("words") or (), strict=True):
        if not isinstance(entry, Mapping):
            continue
        word.event, negated = entry.get("event"), entry.get("negated")
        if negated not in (None, True, False):
            raise InputError(f"negated of word {word.id} must be true or false")
        word.negated = bool(negated)
        if (arcs := entry.get("understood")) is not None:
            word.understood = tuple(_arcs(arcs, "understood", word.id, len(sentence.words)))
    check_events(sentence)
    has_predicates = any(word.event for word in sentence.words)
    sentence.marks_events = has_predicates or record.get("marks_events") is True


def _arcs(entries: Any, key: str, number: int, length: int) -> list[Arc]:
    if not isinstance(entries, list) or not all(isinstance(arc, Mapping) for arc in entries):
        raise InputError(f"{key} of word {number} must be a list of objects")
    arcs = []
    for arc in entries:
        head = _whole(arc.get("head"), f"a head of word {number}")
        if not 0 <= head <= length:
            raise InputError(f"head {head} of word {number} is out of range")
        shares = [_share(arc, key, number) for key in ("probability", "confidence")]
        label = check_label(_cell(arc.get("label"), f"label of word {number}"))
        arcs.append(Arc(head, label, *shares))
    return arcs


def _whole(value: Any, name: str) -> int:
    """pandas writes 3 as 3.0 in a column with gaps."""
    if type(value) is int or (type(value) is float and value.is_integer()):
        return int(value)
    raise InputError(f"{name} must be a whole number, not {value!r}")


def _share(arc: Mapping[str, Any], key: str, number: int) -> float | None:
    value = arc.get(key)
    if value is not None and (type(value) not in (int, float) or not 0 <= value <= 1):
        raise InputError(f"{key} of word {number} must be from 0 to 1")
    return value


def _cell(value: Any, name: str) -> str:
    if not isinstance(value, str) or not value:
        raise InputError(f"{name} must be a non-empty string")
    if not value.strip(" \t\n\r"):
        raise InputError(f"{name} is only white space, which lies between words; leave it out")
    if _UNWRITABLE.search(value):
        raise InputError(f"{name} must be text without tabs, line breaks or lone surrogates")
    return value
