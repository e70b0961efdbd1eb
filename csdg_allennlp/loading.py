"""Opening any stored model as a parser, here or again in another process."""

import hashlib
import os
import pickle
import threading
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from csdg_allennlp.errors import InputError, require_extra
from csdg_allennlp.formats.lines import StrPath
from csdg_allennlp.knowledge.dictionary import UserDictionary
from csdg_allennlp.knowledge.index import KnowledgeIndex
from csdg_allennlp.knowledge.user_names import UserNames, index_or_list
from csdg_allennlp.packages import included, including
from csdg_allennlp.pipeline.batch import Settings
from csdg_allennlp.pipeline.parser import Engine, Parser
from csdg_allennlp.runtime.bundle import DEFAULT_MODEL, Bundle, is_archive

Stamp = list[tuple[int, int]]

_loading = threading.Lock()
_latest: dict[str, Parser] = {}


@dataclass(frozen=True)
class Recipe:
    """What a parser is made from. `path` is None for the default model."""

    path: str | None = None
    dictionary: UserDictionary = field(default_factory=UserDictionary)
    threads: int | None = None
    cuda_device: int = -1
    # An index's path, or its bytes.
    kb: str | bytes | None = None
    keeps_arcs: bool = False
    packages: tuple[str, ...] = field(default_factory=included)

    @classmethod
    def of(
        cls,
        path: StrPath | None,
        dictionary: StrPath | Iterable[str],
        force_dictionary: bool,
        kb: StrPath | None,
        threads: int | None,
        cuda_device: int,
    ) -> "Recipe":
        """The recipe for the arguments of `csdg_allennlp.load`, with the lists read."""
        words = UserDictionary.of(dictionary, force_dictionary)
        model, names = None if path is None else str(os.fspath(path)), kb and index_or_list(kb)
        return cls(model, words, threads, cuda_device, names or None)

    def engine(self) -> Engine:
        """Load the model, with the user's lists."""
        with including(self.packages):
            return self._engine()

    def _engine(self) -> Engine:
        user_names = UserNames(KnowledgeIndex(self.kb)) if self.kb else None
        settings = Settings(self.dictionary, user_names, self.keeps_arcs)
        path = DEFAULT_MODEL if self.path is None else self.path
        if is_archive(path):
            require_extra("train", "Opening a model.tar.gz")
            from csdg_allennlp.plugin.archives import open_archive
            from csdg_allennlp.plugin.engines import engine_for

            return engine_for(*open_archive(path, self.cuda_device), settings)
        if self.cuda_device < 0:
            return Bundle(path).engine(settings, self.threads)
        require_extra("train", "A GPU")
        from csdg_allennlp.plugin.engines import rebuilt_engine

        return rebuilt_engine(Bundle(path), settings, self.cuda_device)

    def anywhere(self) -> "Recipe":
        """The same recipe, for a process with another working folder."""
        return replace(self, path=self.path and os.path.abspath(self.path))

    def stamp(self) -> Stamp:
        """The sizes and times of the model's file and the index's, which change when they do."""
        paths = [
            one for one in (self.path, self.kb) if isinstance(one, str) and os.path.exists(one)
        ]
        return [(status.st_size, status.st_mtime_ns) for status in map(os.stat, paths)]

    @cached_property
    def _key(self) -> str:
        parts = self.path, self.dictionary.digest, self.threads, self.keeps_arcs, self.packages
        return hashlib.sha256(pickle.dumps((*parts, self.cuda_device, self.kb))).hexdigest()

    def shared_parser(self) -> Parser:
        """A process loads it once, and keeps only the latest."""
        key = f"{self._key} {self.stamp()}"
        with _loading:
            if key not in _latest:
                _latest.clear()
                _latest[key] = LoadedParser(self)
            return _latest[key]


class LoadedParser(Parser):
    """The parser that `load` returns.

    It pickles as its recipe, so a model of the user's own must stay where it is.
    """

    def __init__(self, recipe: Recipe) -> None:
        self._recipe, self._stamp = recipe.anywhere(), recipe.stamp()
        super().__init__(recipe.engine())

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, (self._recipe, self._stamp)


def _unpickled(recipe: Recipe, stamp: Stamp) -> Parser:
    # A pool's worker dies of an error raised here, and the pool then waits for ever.
    return recipe.shared_parser() if recipe.stamp() == stamp else _Gone(recipe.path or "")


class _Gone(Parser):
    def __init__(self, path: str) -> None:
        self._path = path

    @property
    def engine(self) -> Engine:  # type: ignore[override]
        raise InputError("the model has moved or changed since this parser loaded it", self._path)
