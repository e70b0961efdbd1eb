"""The knowledge-base index: memory-mapped tries of `name<TAB>type` keys."""

import mmap
import os
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from csdg_allennlp.doc.knowledge_tags import CATEGORIES, OTHERS
from csdg_allennlp.doc.script import simplified
from csdg_allennlp.errors import InputError
from csdg_allennlp.formats.lines import StrPath, open_input
from csdg_allennlp.formats.outputs import open_binary_output
from csdg_allennlp.knowledge.index_file import IndexFile, pack

UNTYPED = ""
# A name of several types takes the first, so the catch-all categories come last.
_BROAD = ("tool", "material", "attribute", OTHERS)
_PRIORITY = {kind: rank for rank, kind in enumerate((*CATEGORIES, *_BROAD))}


def name_key(name: str) -> str:
    """A name as it is looked up, so that it matches across width, case and spacing."""
    return "".join(unicodedata.normalize("NFKC", name).lower().replace("\0", "").split())


def pack_index(entries: Iterable[tuple[str, str]]) -> tuple[list[bytes], int]:
    """The parts of an index of (name key, type) pairs, and how many are distinct."""
    parts, count = pack(f"{simplified(name)}\t{kind}" for name, kind in entries if name)
    if not count:
        raise InputError("the sources hold no entity names")
    return parts, count


def write_index(entries: Iterable[tuple[str, str]], path: StrPath) -> int:
    """Store (name key, type) pairs, and return how many are distinct."""
    with open_binary_output(path) as file:
        parts, count = pack_index(entries)
        file.writelines(parts)
    return count


class KnowledgeIndex:
    """Names with their types. `lookup` finds a name key in either script."""

    def __init__(self, source: StrPath | bytes) -> None:
        """Map a file, or take an index's bytes."""
        if isinstance(source, bytes):
            self._file = IndexFile(source, "the model's index")
        else:
            # Not marisa's own mmap: on Windows it passes a UTF-8 path to the ANSI CreateFileA.
            with open_input(source) as file:
                size = os.fstat(file.fileno()).st_size  # 0 for a pipe
                data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) if size else file.read()
            self._file = IndexFile(data, os.fspath(source))
        self.lookup = lru_cache(maxsize=1 << 17)(self._lookup)

    def __reduce__(self) -> tuple[type, tuple[bytes]]:
        return KnowledgeIndex, (self.to_bytes(),)

    def to_bytes(self) -> bytes:
        """The content of the index's file."""
        return self._file.data[:]

    def _lookup(self, key: str) -> tuple[bool, tuple[str, ...] | None]:
        """Whether any name starts with the key, and its types if the key is itself a name.

        Names are stored in simplified script, but those of an earlier release as they were given.
        """
        is_prefix, types = self._stored(plain := simplified(key))
        if types is None and plain != key:
            is_also_prefix, types = self._stored(key)
            is_prefix = is_prefix or is_also_prefix
        return is_prefix, types

    def _stored(self, key: str) -> tuple[bool, tuple[str, ...] | None]:
        try:
            if not key or next(self._file.keys(key), None) is None:
                return False, None
            types = [entry[len(key) + 1 :] for entry in self._file.keys(key + "\t")]
        except (RuntimeError, UnicodeError):  # format 1 has no checksum
            raise self._file.damaged() from None
        if not types:
            return True, None
        return True, tuple(sorted(filter(None, types), key=lambda one: _PRIORITY.get(one, -1)))
