"""Chinese semantic dependency graph parsing."""

from __future__ import annotations

from collections.abc import Iterable
from os import PathLike
from typing import TYPE_CHECKING

from csdg_allennlp.errors import InputError, require_extra
from csdg_allennlp.graphs.sentence import Arc, Document, Entity, Sentence, Word

if TYPE_CHECKING:
    from csdg_allennlp.pipeline.parser import Parser

__version__ = "0.1.0"
__all__ = ["Arc", "Document", "Entity", "InputError", "Sentence", "Word", "load"]


def load(
    path: str | PathLike[str] | None = None,
    *,
    dictionary: str | PathLike[str] | Iterable[str] = (),
    threads: int | None = None,
    cuda_device: int = -1,
) -> Parser:
    """Open a bundle, a `model.tar.gz` or, without a path, the default model.

    `dictionary` holds words, or names a file of words, that raw text is never split inside.
    `threads` applies to bundles on the CPU. A GPU needs the training install.
    """
    from csdg_allennlp.pipeline.parser import Parser
    from csdg_allennlp.runtime.bundle import DEFAULT_MODEL, Bundle, is_archive
    from csdg_allennlp.text.segmentation import UserDictionary

    path = DEFAULT_MODEL if path is None else path
    forced = UserDictionary.of(dictionary)
    if is_archive(path):
        require_extra("train", "Opening a model.tar.gz")
        from csdg_allennlp.plugin.archives import open_archive
        from csdg_allennlp.plugin.engines import engine_for

        return Parser(engine_for(*open_archive(path, cuda_device), forced))
    bundle = Bundle(path)
    if cuda_device < 0:
        return Parser(bundle.engine(forced, threads))
    require_extra("train", "A GPU")
    from csdg_allennlp.plugin.engines import rebuilt_engine

    return Parser(rebuilt_engine(bundle, forced, cuda_device))
