"""Reading text files as lines, and replacing files only on success."""

import io
import math
import os
import re
import sys
import uuid
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, TextIO

from charset_normalizer import from_bytes

from csdg_allennlp.errors import InputError

StrPath = str | os.PathLike[str]

_SAMPLE_BYTES = 1 << 20
_MOST_CHAOS = 0.6
_ENCODING_HINT = "name its encoding with the `encoding` option (--encoding)"
LONE_SURROGATE = re.compile("[\ud800-\udfff]")


class Line(NamedTuple):
    file: str
    number: int
    text: str

    @property
    def source(self) -> str:
        return f"{self.file}:{self.number}"

    def check_decoded(self) -> None:
        """Undecodable bytes fail their own record, so that a long job can go on."""
        if LONE_SURROGATE.search(self.text):
            raise InputError(f"the line has undecodable bytes; {_ENCODING_HINT}", self.source)


class _Rewound(io.RawIOBase):
    """A stream with its sample put back, since pipes cannot seek."""

    def __init__(self, sample: bytes, rest: BinaryIO) -> None:
        self._sample, self._rest = io.BytesIO(sample), rest

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        return self._sample.readinto(buffer) or self._rest.readinto(buffer)  # type: ignore[attr-defined]


def read_lines(
    path: StrPath | None, encoding: str | None = None, name: str | None = None
) -> Iterator[Line]:
    """Stream a file, or standard input for None or `-`, without line ends or BOMs."""
    with ExitStack() as stack:
        if path is None or path == "-":
            name, stream = "<stdin>", sys.stdin.buffer
        else:
            name, stream = name or os.fspath(path), stack.enter_context(open_input(path))
        sample = stream.read(_SAMPLE_BYTES)
        number = 0
        try:
            text = io.TextIOWrapper(
                io.BufferedReader(_Rewound(sample, stream)),
                encoding or _encoding_of(sample, name),
                errors="surrogateescape",
            )
            for number, line in enumerate(text, 1):
                yield Line(name, number, line.rstrip("\n").lstrip("\ufeff"))
        except LookupError:
            raise InputError(f"unknown encoding {encoding!r}", name) from None
        except UnicodeError:
            raise InputError(f"undecodable after line {number}; {_ENCODING_HINT}", name) from None


def _encoding_of(sample: bytes, name: str) -> str:
    if len(sample) == _SAMPLE_BYTES:
        # End between characters: at a byte below "0", which UTF-8 and GB18030 use only for
        # ASCII, and at an even length, for UTF-16.
        last_ascii = max(map(sample.rfind, range(ord("0"))))
        sample = sample[: last_ascii + last_ascii % 2] if last_ascii > 0 else sample
    matches = from_bytes(
        sample,
        cp_isolation=["utf_8", "utf_16", "gb18030"],
        threshold=math.inf,
        preemptive_behaviour=False,
    )
    # Nearly any bytes are valid GB18030, so it comes last, and only it must look like text.
    match = min(matches, key=lambda one: one.encoding == "gb18030", default=None)
    if match is None or (match.encoding == "gb18030" and match.chaos > _MOST_CHAOS):
        raise InputError(f"not UTF-8, UTF-16 or GB18030; {_ENCODING_HINT}", name)
    return match.encoding


def open_input(path: StrPath) -> io.BufferedReader:
    try:
        return open(path, "rb")
    except OSError as error:
        raise InputError(error.strerror or str(error), os.fspath(path)) from None


@contextmanager
def replacing(path: StrPath) -> Iterator[Path]:
    """A temporary path that becomes `path` if the block succeeds."""
    target = Path(path).resolve()
    if target.is_dir():
        raise InputError("is a folder; name a file to write", os.fspath(path))
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".{target.name}.{uuid.uuid4().hex}.partial")
    try:
        yield partial
        if target.exists():
            partial.chmod(target.stat().st_mode)
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def remove_partials(targets: Sequence[Path]) -> None:
    """Delete what killed processes left behind while they were `replacing` these files."""
    wanted = set(targets)
    for folder in {target.parent for target in targets}:
        for partial in folder.glob(".*.*.partial"):
            if folder / partial.name[1:].rsplit(".", 2)[0] in wanted:
                partial.unlink(missing_ok=True)


@contextmanager
def open_output(path: StrPath | None) -> Iterator[TextIO]:
    """UTF-8 text to standard output, or to a file that appears only when it is whole."""
    if path is None or path == "-":
        sys.stdout.reconfigure(encoding="utf-8", newline="\n")  # type: ignore[union-attr]
        yield sys.stdout
        sys.stdout.flush()
        return
    with ExitStack() as stack:
        is_device = os.path.exists(path) and not (os.path.isfile(path) or os.path.isdir(path))
        target = path if is_device else stack.enter_context(replacing(path))
        yield stack.enter_context(open(target, "w", encoding="utf-8", newline="\n"))
