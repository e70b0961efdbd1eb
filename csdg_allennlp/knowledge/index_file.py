"""An index on disk: tries that share out the keys by first character, each with a checksum.

A trie is checked when it is first used, so opening takes no longer for a larger index.
Format 1 is one bare trie, with its version under a key that starts with a tab.
"""

import itertools
import mmap
import struct
import zlib
from collections.abc import Iterable, Iterator

import marisa_trie

from csdg_allennlp.errors import InputError

FORMAT_VERSION = 2
_MAGIC, _MAGIC_1, _VERSION_KEY_1 = b"csdg-kb\0", b"We love Marisa.", "\tcsdg-index 1"
_HEADER = struct.Struct("<8sII")  # magic, version, tries
_ENTRY = struct.Struct("<QQQ")  # offset, size, checksum
_CHECKSUM = struct.Struct("<Q")  # of the header and the entries
_MOST_TRIES, _KEY_BYTES_IN_A_TRIE = 256, 1 << 20


def pack(keys: Iterable[str]) -> tuple[list[bytes], int]:
    """The parts of the file, and how many keys are distinct. Keys have no line breaks."""
    buckets = [bytearray() for _ in range(_MOST_TRIES)]
    for key in keys:
        buckets[ord(key[0]) % _MOST_TRIES] += f"{key}\n".encode()
    wanted = sum(map(len, buckets)) // _KEY_BYTES_IN_A_TRIE
    count, distinct, blocks = min(1 << wanted.bit_length(), _MOST_TRIES), 0, []
    for number in range(count):
        trie = marisa_trie.Trie(b"".join(buckets[number::count]).decode().split("\n")[:-1])
        distinct += len(trie)
        blocks.append(trie.tobytes())  # a multiple of 8 bytes, so the next stays aligned
    start = _HEADER.size + count * _ENTRY.size + _CHECKSUM.size
    offsets = itertools.accumulate(map(len, blocks), initial=start)
    table = _HEADER.pack(_MAGIC, FORMAT_VERSION, count) + b"".join(
        _ENTRY.pack(offset, len(block), zlib.crc32(block))
        for offset, block in zip(offsets, blocks, strict=False)
    )
    return [table, _CHECKSUM.pack(zlib.crc32(table)), *blocks], distinct


class IndexFile:
    """The tries in an index's bytes. `name` is what messages call it."""

    def __init__(self, data: bytes | mmap.mmap, name: str) -> None:
        self.data, self._name = data, name
        self._tries: dict[int, tuple[marisa_trie.Trie, memoryview]] = {}
        self._entries: list[tuple[int, int, int | None]]
        if data[: len(_MAGIC_1)] == _MAGIC_1:
            self._entries = [(0, len(data), None)]
            if _VERSION_KEY_1 not in self._trie(0):
                raise self.damaged()
        elif is_index(data[: _HEADER.size]) and len(data) >= _HEADER.size:
            self._entries = self._read_table()
        else:
            raise InputError("not an index made by `csdg kb build`", name)

    def damaged(self) -> InputError:
        """The error for an index that fails a check."""
        return InputError("the index is damaged; build it again", self._name)

    def _read_table(self) -> list[tuple[int, int, int | None]]:
        _, version, count = _HEADER.unpack_from(self.data)
        if version > FORMAT_VERSION:
            raise InputError(f"index format {version} needs a newer csdg_allennlp", self._name)
        end = _HEADER.size + min(count, _MOST_TRIES) * _ENTRY.size
        table = self.data[:end]
        if self.data[end : end + _CHECKSUM.size] != _CHECKSUM.pack(zlib.crc32(table)):
            raise self.damaged()
        entries = list(_ENTRY.iter_unpack(table[_HEADER.size :]))
        if sum(entries[-1][:2]) != len(self.data):
            raise self.damaged()
        return entries

    def _trie(self, number: int) -> marisa_trie.Trie:
        if number not in self._tries:
            offset, size, checksum = self._entries[number]
            view = memoryview(self.data)[offset : offset + size]
            if checksum is not None and checksum != zlib.crc32(view):
                raise self.damaged()
            try:
                self._tries[number] = marisa_trie.Trie().map(view), view
            except RuntimeError:
                raise self.damaged() from None
        return self._tries[number][0]

    def keys(self, prefix: str) -> Iterator[str]:
        """The keys that start with the prefix, which is not empty."""
        return self._trie(ord(prefix[0]) % len(self._entries)).iterkeys(prefix)


def is_index(start: bytes) -> bool:
    """Whether a file that starts with these 16 bytes is an index."""
    return start.startswith((_MAGIC, _MAGIC_1))
