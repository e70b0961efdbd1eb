"""The user's own names: kept whole in raw text, and typed as the user has them."""

import os
from collections.abc import Iterator
from functools import lru_cache

from csdg_allennlp.doc.knowledge_tags import CATEGORIES, OTHERS, TypedSpan
from csdg_allennlp.doc.pos_tags import is_predicate_tag, universal_tag
from csdg_allennlp.doc.sentence import Sentence, Word
from csdg_allennlp.formats.lines import StrPath, open_input, read_lines
from csdg_allennlp.formats.name_lists import Report
from csdg_allennlp.knowledge.index import KnowledgeIndex, name_key, pack_index
from csdg_allennlp.knowledge.index_file import is_index
from csdg_allennlp.knowledge.matching import longest_matches
from csdg_allennlp.knowledge.mentions import is_function_word
from csdg_allennlp.knowledge.sources import source_entries

# The type of a name that its list gives none.
UNTYPED_NAME = "name"
_PROPER = ("human", "place", "organization")

_key = lru_cache(maxsize=1 << 17)(name_key)


def index_or_list(path: StrPath) -> str | bytes:
    """An index's path, or the bytes of an index made from a list."""
    if os.path.isfile(path):
        with open_input(path) as file:
            if is_index(file.read(16)):
                return os.path.abspath(path)
    report = Report()
    entries = list(source_entries(read_lines(path), {}, report, titled=False))
    report.check()
    return b"".join(pack_index(entries)[0])


class UserNames:
    """Finds the names of the user's index in raw text and among words."""

    def __init__(self, index: KnowledgeIndex) -> None:
        self._index = index

    def lookup(self, text: str) -> tuple[bool, bool]:
        """Whether a name starts with the text, and whether it is one."""
        is_prefix, types = self._index.lookup(_key(text))
        is_name = types is not None and types[:1] != (OTHERS,)
        return is_prefix, is_name and not is_function_word(text)

    def spans(self, sentence: Sentence) -> Iterator[TypedSpan]:
        """The leftmost, longest names over its words."""
        words = sentence.words
        keys = [_key(word.form) for word in words]

        def look(first: int, stop: int) -> tuple[bool, str | None]:
            is_prefix, types = self._index.lookup("".join(keys[first:stop]))
            if types is None:
                return is_prefix, None
            kind = types[0] if types else UNTYPED_NAME
            is_namesake = stop == first + 1 and _is_namesake(words[first], kind)
            return True, None if kind == OTHERS or is_namesake else kind

        return longest_matches(len(words), look)


def _is_namesake(word: Word, kind: str) -> bool:
    """A large knowledge base has a song or a film for many a common word: 我们, 说, 喜欢."""
    if is_function_word(word.form):
        return True
    if len(word.form) == 1 and word.pos:
        return not is_noun(word)
    is_common = kind in CATEGORIES and kind not in _PROPER
    return is_common and len(word.form) == 2 and is_predicate_tag(word.pos)


def is_noun(word: Word) -> bool:
    """Whether the word is tagged as a common or a proper noun."""
    return universal_tag(word.pos or "") in ("NOUN", "PROPN")
