"""Writing: a file is replaced only when its successor is whole, and a stream is added to."""

import gzip
import io
import os
import re
import stat
import sys
import uuid
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TextIO, cast

from csdg_allennlp.errors import InputError
from csdg_allennlp.formats.lines import StrPath

_GZIP_LEVEL = 6  # gzip's own default; Python's 9 takes three times as long
# These may lead to a plain file, which the shell has opened already.
_DESCRIPTOR = re.compile(r"/dev/std(out|err)|/(dev|proc/[^/]+)/fd/\d+")


def file_identity(path: StrPath | int) -> tuple[int, int] | None:
    """A key that all names and descriptors of one plain file share. None for anything else."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None


def refuse_overwriting(out: StrPath | None, inputs: Iterable[StrPath]) -> None:
    """Raise if the output is one of the inputs. None and `-` are the standard streams."""
    is_standard = out is None or out == "-"
    if target := file_identity(1 if is_standard else out):  # type: ignore[arg-type]
        for path in inputs:
            if file_identity(0 if path == "-" else path) == target:
                name = "<stdin>" if path == "-" else os.fspath(path)
                raise InputError("is both an input and the output; write to another file", name)


def is_stream(name: str) -> bool:
    """Whether the name is of a pipe, a device or a descriptor, which cannot be replaced."""
    is_special = os.path.exists(name) and not os.path.isfile(name)
    return name == "-" or is_special or bool(_DESCRIPTOR.fullmatch(os.path.abspath(name)))


def _partial_prefix(target: Path) -> str:
    """How a target's unfinished files start. It is short, as the target's name may be long."""
    return f".{zlib.crc32(os.fsencode(target.name)):08x}"


@contextmanager
def open_binary_output(path: StrPath | None) -> Iterator[BinaryIO]:
    """A file to write, or standard output for None or `-`."""
    if path is None or path == "-":
        sys.stdout.flush()
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    name = os.fspath(path)
    if os.path.isdir(name):
        raise InputError("is a folder; name a file to write", name)
    try:
        if is_stream(name):
            with open(name, "ab") as stream:
                yield stream
        else:
            with _replacing(Path(name).resolve()) as stream:
                yield stream
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"cannot write it ({error.strerror or error})", name) from None


@contextmanager
def open_packed_output(path: StrPath | None) -> Iterator[BinaryIO]:
    """As `open_binary_output`, for text: a name that ends in .gz is gzipped."""
    with open_binary_output(path) as stream:
        if os.fspath(path or "").lower().endswith(".gz"):
            # Without a name or a time in its header, equal contents give equal files.
            with gzip.GzipFile("", "wb", _GZIP_LEVEL, stream, mtime=0) as packed:
                yield cast(BinaryIO, packed)
        else:
            yield stream


@contextmanager
def _replacing(target: Path) -> Iterator[BinaryIO]:
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f"{_partial_prefix(target)}.{uuid.uuid4().hex}.partial")
    try:
        with open(partial, "wb") as stream:
            yield stream
        if target.exists():
            partial.chmod(target.stat().st_mode)
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def remove_partials(targets: Sequence[Path]) -> None:
    """Delete what killed processes left behind while they were writing these files."""
    wanted = {target.parent / _partial_prefix(target) for target in targets}
    for folder in {target.parent for target in targets}:
        for partial in folder.glob(".*.*.partial"):
            if folder / partial.name.rsplit(".", 2)[0] in wanted:
                partial.unlink(missing_ok=True)


@contextmanager
def open_output(path: StrPath | None) -> Iterator[TextIO]:
    """UTF-8 text. A file name's undecodable bytes, which messages and sources hold, are escaped."""
    with open_packed_output(path) as binary:
        stream = io.TextIOWrapper(binary, "utf-8", "backslashreplace", newline="\n")
        try:
            yield stream
        finally:
            stream.detach()  # flushes, and leaves standard output open
