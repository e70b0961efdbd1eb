"""What a config's data path can say: files, treebank names, and corpora with options."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from csdg_allennlp.errors import InputError

_OPTIONS = ("path", "format", "convention")
# Read by the `token_batches` loader, which takes them off.
LOADER_OPTIONS = ("weight", "stream")


@dataclass(frozen=True)
class CorpusFile:
    """One file of a data path, with the options of the corpus that it is in."""

    path: str = ""
    treebank: str | None = None
    format: str | None = None
    # For all of its tasks, or by task.
    convention: str | Mapping[str, str] = ""

    def convention_of(self, task: str) -> str:
        """The name of its convention for a task. The main one is empty."""
        own = self.convention
        return own if isinstance(own, str) else own.get(task, "")


def is_corpus(entry: Any) -> bool:
    """Whether an entry of a data path is a corpus object."""
    return isinstance(entry, Mapping) and "path" in entry


def corpus_files(paths: Any, outer: CorpusFile | None = None) -> Iterator[CorpusFile]:
    """The files that a data path names. `outer` has the options around it."""
    outer = outer or CorpusFile()
    if isinstance(paths, str | os.PathLike):
        yield replace(outer, path=os.fspath(paths))
    elif isinstance(paths, Sequence):
        for path in paths:
            yield from corpus_files(path, outer)
    elif is_corpus(paths):
        yield from corpus_files(paths["path"], _with_options(outer, paths))
    elif isinstance(paths, Mapping):
        for name, path in paths.items():
            yield from corpus_files(path, replace(outer, treebank=name))
    else:
        raise InputError(f"a data path is a file, a list or a corpus, not {paths!r}")


def _with_options(outer: CorpusFile, corpus: Mapping[str, Any]) -> CorpusFile:
    for key in corpus:
        if key in LOADER_OPTIONS:
            raise InputError(f"{key!r} needs the token_batches loader, and a corpus at the top")
        if key not in _OPTIONS:
            raise InputError(f"a corpus has {', '.join(_OPTIONS + LOADER_OPTIONS)}, not {key!r}")
    convention = corpus.get("convention") or outer.convention
    by_task = isinstance(convention, Mapping)
    for name in convention.values() if by_task else [convention]:  # type: ignore[union-attr]
        if not isinstance(name, str) or not re.fullmatch(r"\w*", name):
            raise InputError(f"a convention's name has letters, digits and _, unlike {name!r}")
    return replace(
        outer,
        format=corpus.get("format", outer.format),
        convention=dict(convention) if by_task else convention,  # type: ignore[arg-type]
    )
