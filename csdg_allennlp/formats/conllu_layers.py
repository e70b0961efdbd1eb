"""Where CoNLL-U that we produce keeps what its standard has no column for.

A `# layers` comment names those present, so that other files are read as they stand.
"""

import re
from collections.abc import Sequence

from csdg_allennlp.doc.entity_words import entity_word_spans
from csdg_allennlp.doc.events import check_events
from csdg_allennlp.doc.knowledge_tags import OUTSIDE, canonical_tag, span_tags, tagged_spans
from csdg_allennlp.doc.pos_tags import UNIVERSAL_TAGS, universal_tag
from csdg_allennlp.doc.sentence import Arc, Sentence, Word, character_spans
from csdg_allennlp.errors import InputError

# The POS tags are in XPOS, and UPOS is derived from them.
XPOS = "XPOS"
# Keys in MISC. A word outside any name, or without an event, has no such entry.
KNOWLEDGE, NAMES, EVENT = "Knowledge", "NE", "Event"
LAYERS = (XPOS, KNOWLEDGE, NAMES, EVENT)
# These belong to the event layer too.
_NEGATED, _UNDERSTOOD = "Negated", "Understood"
_ARC = re.compile(r"([0-9]{1,9}):(\w+)")


def name_tags(sentence: Sentence) -> list[str]:
    """A BIO tag for each word, from the sentence's entities."""
    return span_tags(entity_word_spans(sentence), len(sentence.words))


def misc_layers(sentence: Sentence, with_knowledge: bool) -> dict[str, list[str]]:
    """For each layer that the sentence has, every word's text in MISC, which may be empty."""
    tags = {}
    if with_knowledge and any(word.knowledge for word in sentence.words):
        tags[KNOWLEDGE] = [word.knowledge or OUTSIDE for word in sentence.words]
    if sentence.names is not None:
        tags[NAMES] = name_tags(sentence)
    layers = {
        key: ["" if tag == OUTSIDE else f"{key}={tag}" for tag in own] for key, own in tags.items()
    }
    if sentence.marks_events:
        layers[EVENT] = [
            _event_entries(w) if w.event or w.understood else "" for w in sentence.words
        ]
    return layers


def _event_entries(word: Word) -> str:
    values = {
        EVENT: word.event,
        _NEGATED: "Yes" if word.negated else None,
        _UNDERSTOOD: ",".join(f"{arc.head}:{arc.label}" for arc in word.understood),
    }
    return "|".join(f"{key}={value}" for key, value in values.items() if value)


def read_layers(sentence: Sentence, layers: Sequence[str]) -> None:
    """Move the named layers from the words' XPOS and MISC to where a `Sentence` keeps them."""
    words = sentence.words
    if XPOS in layers:
        for word in words:
            own = word.xpos
            if own and own not in ("_", *UNIVERSAL_TAGS) and universal_tag(own) == word.pos:
                word.pos, word.xpos = own, None
    if KNOWLEDGE in layers:
        for word in words:
            tag = _take_tag(word, KNOWLEDGE)
            word.knowledge = word.knowledge or tag
    if NAMES in layers:
        spans = tagged_spans([_take_tag(word, NAMES) for word in words])
        sentence.names = character_spans(words, spans)
    if EVENT in layers:
        sentence.marks_events = True
        for word in words:
            _take_events(word, sentence.source)
        check_events(sentence, sentence.source)


def _value(word: Word, key: str) -> str | None:
    if not word.misc or key not in word.misc:
        return None
    entries = (entry.partition("=") for entry in word.misc.split("|"))
    return next((value for name, _, value in entries if name == key), None)


def _remove(word: Word, *keys: str) -> None:
    entries = (word.misc or "_").split("|")
    word.misc = "|".join(entry for entry in entries if entry.partition("=")[0] not in keys) or "_"


def _take_tag(word: Word, key: str) -> str:
    """An entry that is no BIO tag is someone else's, and stays."""
    tag = canonical_tag(_value(word, key) or "")
    if tag:
        _remove(word, key)
    return tag or OUTSIDE


def _take_events(word: Word, source: str) -> None:
    event, negated, understood = (_value(word, key) for key in (EVENT, _NEGATED, _UNDERSTOOD))
    if event is None and negated is None and understood is None:
        return
    if negated not in (None, "Yes", "No"):
        raise InputError(f"{_NEGATED} of word {word.id} is Yes or No, not {negated!r}", source)
    word.event, word.negated = event, negated == "Yes"
    for entry in () if understood is None else understood.split(","):
        if not (arc := _ARC.fullmatch(entry)):
            raise InputError(f"{_UNDERSTOOD} of word {word.id} is not head:label", source)
        word.understood += (Arc(int(arc[1]), arc[2]),)
    _remove(word, EVENT, _NEGATED, _UNDERSTOOD)
