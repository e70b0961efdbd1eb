"""The knowledge-base index: one memory-mapped trie of `name<TAB>type` keys."""

import os
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

import marisa_trie

from csdg_allennlp.errors import InputError
from csdg_allennlp.graphs.files import StrPath, open_input, replacing
from csdg_allennlp.graphs.knowledge_tags import CATEGORIES, OTHERS

FORMAT_VERSION = 1
UNTYPED = ""
_VERSION_KEY = "\tcsdg-index "  # no name is empty, so no entry starts with a tab
_MAGIC = b"We love Marisa."
# A name of several types takes the first, so the catch-all categories come last.
_BROAD = ("tool", "material", "attribute", OTHERS)
_PRIORITY = {kind: rank for rank, kind in enumerate((*CATEGORIES, *_BROAD))}


def name_key(name: str) -> str:
    """Names match across width, case and spacing."""
    return "".join(unicodedata.normalize("NFKC", name).lower().replace("\0", "").split())


def write_index(entries: Iterable[tuple[str, str]], path: StrPath) -> int:
    """Store (name key, type) pairs, and return how many are distinct."""

    def keys() -> Iterable[str]:
        yield f"{_VERSION_KEY}{FORMAT_VERSION}"
        for name, kind in entries:
            yield f"{name}\t{kind}"

    with replacing(path) as partial:
        trie = marisa_trie.Trie(keys())
        if len(trie) == 1:
            raise InputError("the sources hold no entity names")
        trie.save(os.fspath(partial))
    return len(trie) - 1


class KnowledgeIndex:
    def __init__(self, source: StrPath | bytes) -> None:
        """Map a file, or take an index's bytes."""
        self._trie = marisa_trie.Trie()
        name = "the model's index" if isinstance(source, bytes) else os.fspath(source)
        try:
            if isinstance(source, bytes):
                self._trie.frombytes(source)
            else:
                with open_input(source) as file:
                    if file.read(len(_MAGIC)) != _MAGIC:
                        raise RuntimeError
                self._trie.mmap(name)
        except RuntimeError:
            raise InputError("not an index made by `csdg kb build`", name) from None
        if f"{_VERSION_KEY}{FORMAT_VERSION}" not in self._trie:
            raise InputError(f"not an index of format {FORMAT_VERSION}; upgrade csdg", name)
        self.lookup = lru_cache(maxsize=1 << 17)(self._lookup)

    def __reduce__(self) -> tuple[type, tuple[bytes]]:
        return KnowledgeIndex, (self.to_bytes(),)

    def to_bytes(self) -> bytes:
        return self._trie.tobytes()

    def _lookup(self, key: str) -> tuple[bool, tuple[str, ...] | None]:
        """Whether any name starts with the key, and its types if the key is itself a name."""
        if next(self._trie.iterkeys(key), None) is None:
            return False, None
        types = [entry[len(key) + 1 :] for entry in self._trie.keys(key + "\t")]
        if not types:
            return True, None
        return True, tuple(sorted(filter(None, types), key=_PRIORITY.__getitem__))
