"""The files that a command reads."""

import argparse
import glob
import os
import re
from collections.abc import Iterable, Iterator

from csdg_allennlp.formats.outputs import refuse_overwriting

# What Spark and Hadoop leave beside their data.
_SPARK_FILE = re.compile(r"_(SUCCESS|temporary|(common_|spark_)?metadata|(started|committed)_\d+)")


class InputPath(str):
    """The `type` of every argument that names a file to read, which no output may replace."""

    def files(self) -> list[str]:
        """The files that the argument names."""
        return expand(self)


def expand(pattern: str) -> list[str]:
    """A Windows shell leaves wildcards to the program."""
    is_plain = os.path.lexists(pattern)
    return [pattern] if is_plain else sorted(glob.glob(pattern, recursive=True)) or [pattern]


def expand_all(patterns: Iterable[str]) -> list[str]:
    """The files that the patterns name, in order."""
    return [path for pattern in patterns for path in expand(pattern)]


def files_below(paths: Iterable[str]) -> Iterator[str]:
    """Folders stand for their files, less hidden ones and Spark's. One that is unreadable stays."""
    for path in paths:
        try:
            names = sorted(name for name in os.listdir(path) if not name.startswith("."))
        except OSError:
            yield path
            continue
        names = [name for name in names if not _SPARK_FILE.fullmatch(name)]
        inside = (os.path.join(path, name) for name in names)
        yield from files_below(one for one in inside if not _is_loop(one))


def _is_loop(path: str) -> bool:
    real, parent = os.path.realpath(path), os.path.realpath(os.path.dirname(path))
    return os.path.islink(path) and f"{parent}{os.sep}".startswith(f"{real}{os.sep}")


def protect_inputs(args: argparse.Namespace) -> None:
    """Refuse a command whose output is one of the files that it reads."""
    values = [one for v in vars(args).values() for one in (v if isinstance(v, list) else [v])]
    paths = [path for one in values if isinstance(one, InputPath) for path in one.files()]
    if getattr(args, "text", None) is not None:
        paths = [path for path in paths if path != "-"]
    refuse_overwriting(getattr(args, "out", None), files_below(paths))
