"""Reading text files as lines."""

import codecs
import gzip
import io
import os
import re
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from typing import Any, NamedTuple

from csdg_allennlp.errors import InputError

StrPath = str | os.PathLike[str]

_SAMPLE_BYTES = 200_000  # all that chardet looks at
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "gb18030", "big5hkscs"]
_ENCODING_HINT = "name its encoding with the `encoding` option (--encoding)"
# chardet gives two words in the right encoding 0.025 or more, and a page in the wrong one 0.015.
_LEAST_CONFIDENCE = 0.02
_MOST_DAMAGED = 0.25  # of the characters beyond ASCII, in a file that is still UTF-8
_BINARY_FORMATS = {
    b"%PDF-": "a PDF; take its text out first",
    b"PK\x03\x04": "a zip file, as .docx and .xlsx are; save it as text, or name a workbook .xlsx",
    b"\xd0\xcf\x11\xe0": "an old Office file, .doc or .xls; save it as text or .xlsx",
    b"PAR1\x15": "Parquet; name it .parquet",
    b"\x1f\x8b\x08": "gzipped; name it .gz, or unpack it",
}
LONE_SURROGATE = re.compile("[\ud800-\udfff]")


class Line(NamedTuple):
    """A line of a file, without its line end. Numbers start at 1."""

    file: str
    number: int
    text: str

    @property
    def source(self) -> str:
        """Its place as messages give it: `file:number`."""
        return f"{self.file}:{self.number}"

    def check_decoded(self) -> None:
        """Undecodable bytes fail their own record, so that a long job can go on."""
        if LONE_SURROGATE.search(self.text):
            raise InputError(f"the line has undecodable bytes; {_ENCODING_HINT}", self.source)


class _Rewound(io.RawIOBase):
    """A stream with its sample put back, since pipes cannot seek."""

    def __init__(self, sample: bytes, rest: Any) -> None:
        self._sample, self._rest = io.BytesIO(sample), rest

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        return self._sample.readinto(buffer) or self._rest.readinto(buffer)


def read_lines(
    path: StrPath | None, encoding: str | None = None, name: str | None = None
) -> Iterator[Line]:
    """Stream a file, or standard input for None or `-`, without line ends or BOMs.

    Reads are unbuffered, so that a pipe's line comes as soon as it is written.
    """
    with ExitStack() as stack:
        stream: Any
        if path is None or path == "-":
            name, stream = "<stdin>", getattr(sys.stdin.buffer, "raw", sys.stdin.buffer)
        else:
            name, stream = name or os.fspath(path), stack.enter_context(open_input(path)).raw
        number = 0
        try:
            sample = stream.read(_SAMPLE_BYTES)
            if name.lower().endswith(".gz"):
                rewound = io.BufferedReader(_Rewound(sample, stream))
                stream = stack.enter_context(gzip.open(rewound))
                sample = stream.read(_SAMPLE_BYTES)
            _refuse_binary(sample, name)
            encoding = encoding or _encoding_of(sample, name)
            raw = io.BufferedReader(_Rewound(sample, stream))
            for number, line in enumerate(io.TextIOWrapper(raw, encoding, "surrogateescape"), 1):
                yield Line(name, number, line.rstrip("\n").lstrip("\ufeff"))
        except LookupError:
            raise InputError(f"unknown encoding {encoding!r}", name) from None
        except UnicodeError:
            raise InputError(f"undecodable after line {number}; {_ENCODING_HINT}", name) from None
        except (OSError, EOFError, zlib.error) as error:
            raise InputError(f"unreadable after line {number} ({error})", name) from None


def _refuse_binary(sample: bytes, name: str) -> None:
    for signature, kind in _BINARY_FORMATS.items():
        if sample.startswith(signature):
            raise InputError(f"this is {kind}", name)


def _encoding_of(sample: bytes, name: str) -> str:
    import chardet

    found = chardet.detect(
        sample, include_encodings=_ENCODINGS, no_match_encoding="utf-8", compat_names=False
    )
    encoding = found["encoding"] or "utf-8"  # None where control characters are frequent
    if encoding == "utf-8":  # which is also its answer where none fits
        is_sure = _damaged_share(sample, encoding) <= _MOST_DAMAGED
    else:
        is_sure = found["confidence"] >= _LEAST_CONFIDENCE
    if not is_sure:
        raise InputError(f"it is not UTF-8, nor clearly anything else; {_ENCODING_HINT}", name)
    # To chardet, Windows' Big5 and Hong Kong's are one. They differ in ～, ‧ and rare characters.
    is_windows = encoding == "big5hkscs" and not _damaged_share(sample, "cp950")
    return "cp950" if is_windows else encoding


def _damaged_share(sample: bytes, encoding: str) -> float:
    """The share of the characters beyond ASCII that do not decode. The last may be cut short."""
    text = codecs.getincrementaldecoder(encoding)("surrogateescape").decode(sample)
    beyond_ascii = len(text) - len(text.encode("ascii", "ignore"))
    return len(LONE_SURROGATE.findall(text)) / max(beyond_ascii, 1)


def open_input(path: StrPath) -> io.BufferedReader:
    """Open a file for its bytes. One that cannot be opened raises `InputError`."""
    try:
        return open(path, "rb")
    except OSError as error:
        raise InputError(error.strerror or str(error), os.fspath(path)) from None


def is_majority(votes: Iterable[object]) -> bool:
    """Whether more than half of the votes, such as one for each sampled line, are true."""
    results = [bool(vote) for vote in votes]
    return 2 * sum(results) > len(results)
