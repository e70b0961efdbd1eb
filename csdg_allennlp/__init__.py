"""Chinese semantic dependency graph parsing."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from csdg_allennlp.doc.sentence import Arc, Document, Entity, Sentence, Word
from csdg_allennlp.errors import InputError
from csdg_allennlp.frames.frame import Frame, Role

if TYPE_CHECKING:
    from csdg_allennlp.pipeline.parser import Parser

# ONNX Runtime reads this as it loads. Otherwise it keeps a device id and uploads events.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

__version__ = "0.4.0"
__all__ = [
    "Arc",
    "Document",
    "Entity",
    "Frame",
    "InputError",
    "Role",
    "Sentence",
    "Word",
    "load",
    "read",
    "table",
]


def load(
    path: str | os.PathLike[str] | None = None,
    *,
    dictionary: str | os.PathLike[str] | Iterable[str] = (),
    force_dictionary: bool = False,
    kb: str | os.PathLike[str] | None = None,
    threads: int | None = None,
    cuda_device: int = -1,
    include_package: str | Iterable[str] = (),
) -> Parser:
    """Open a bundle, a `model.tar.gz` or, without a path, the default model.

    `dictionary` holds words, or names a file of words, to keep whole in raw text. With
    `force_dictionary` they may also cut through a word that the model is sure of.
    `kb` is an index or a list of the user's own names, which are kept whole and typed.
    `threads` applies to bundles on the CPU. A GPU needs the training install.
    `include_package` names the user's own packages, whose components the model may have.
    """
    from csdg_allennlp.loading import LoadedParser, Recipe
    from csdg_allennlp.packages import including

    with including([include_package] if isinstance(include_package, str) else include_package):
        return LoadedParser(Recipe.of(path, dictionary, force_dictionary, kb, threads, cuda_device))


def read(path: str | os.PathLike[str], encoding: str | None = None) -> Iterator[Sentence]:
    """Stream the sentences of a parsed or gold file, in CoNLL, CoNLL-U or JSON, gzipped or not."""
    from csdg_allennlp.formats.reading import read_sentences

    return read_sentences(path, encoding)


def table(
    parsed: Iterable[Document | Sentence] | Sentence, name: str = "events"
) -> list[dict[str, Any]]:
    """The rows of `events`, `roles`, `arcs` or `entities`, ready for `pandas.DataFrame`.

    `parsed` is a document or a sentence, or any number of them, as `pipe` and `read` give.
    """
    from csdg_allennlp.frames.tables import table_rows

    return list(table_rows(parsed, name))
