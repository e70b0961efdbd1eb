"""Where CoNLL-U that we produce keeps what its standard has no column for.

A `# layers` comment names those present, so that other files are read as they stand.
"""

from collections.abc import Sequence

from csdg_allennlp.graphs.entity_words import entity_word_spans
from csdg_allennlp.graphs.knowledge_tags import (
    OUTSIDE,
    canonical_tag,
    span_tags,
    tagged_spans,
)
from csdg_allennlp.graphs.pos_tags import UNIVERSAL_TAGS, universal_tag
from csdg_allennlp.graphs.sentence import Sentence, Word

# The POS tags are in XPOS, and UPOS is derived from them.
XPOS = "XPOS"
# Keys in MISC, left out for `O`.
KNOWLEDGE, NAMES = "Knowledge", "NE"


def name_tags(sentence: Sentence) -> list[str]:
    return span_tags(entity_word_spans(sentence), len(sentence.words))


def read_layers(sentence: Sentence, layers: Sequence[str]) -> None:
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
        sentence.names = [(words[a].start, words[b - 1].end, kind) for a, b, kind in spans]


def _take_tag(word: Word, key: str) -> str:
    tag, others = OUTSIDE, []
    for entry in (word.misc or "_").split("|"):
        name, _, value = entry.partition("=")
        if name == key and (found := canonical_tag(value)):
            tag = found
        else:
            others.append(entry)
    word.misc = "|".join(others) or "_"
    return tag
