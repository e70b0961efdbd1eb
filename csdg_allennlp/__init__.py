"""Chinese semantic dependency graph parsing."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING

from csdg_allennlp.errors import InputError
from csdg_allennlp.graphs.sentence import Arc, Document, Entity, Sentence, Word

if TYPE_CHECKING:
    from csdg_allennlp.pipeline.parser import Parser

# ONNX Runtime reads this as it loads. Otherwise it keeps a device id and uploads events.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

__version__ = "0.1.0"
__all__ = ["Arc", "Document", "Entity", "InputError", "Sentence", "Word", "load"]


def load(
    path: str | os.PathLike[str] | None = None,
    *,
    dictionary: str | os.PathLike[str] | Iterable[str] = (),
    force_dictionary: bool = False,
    threads: int | None = None,
    cuda_device: int = -1,
) -> Parser:
    """Open a bundle, a `model.tar.gz` or, without a path, the default model.

    `dictionary` holds words, or names a file of words, to keep whole in raw text. With
    `force_dictionary` they may also cut through a word that the model is sure of.
    `threads` applies to bundles on the CPU. A GPU needs the training install.
    """
    from csdg_allennlp.loading import LoadedParser, Recipe
    from csdg_allennlp.text.dictionary import UserDictionary

    words = UserDictionary.of(dictionary, force_dictionary)
    return LoadedParser(
        Recipe(None if path is None else os.fspath(path), words, threads, cuda_device)
    )
