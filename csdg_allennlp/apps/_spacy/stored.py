"""A parser whose files are saved with the spaCy pipeline, so that it can move."""

from __future__ import annotations

import shutil
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from csdg_allennlp import load

if TYPE_CHECKING:
    from csdg_allennlp.pipeline.parser import Parser


class StoredModel:
    """What the tokenizer and the component share: a parser that loads when first needed."""

    def __init__(self, files: dict[str, str | None], **options: Any) -> None:
        """`files` has the model, and any other file that `load` takes."""
        self.files, self.options = files, options

    @cached_property
    def parser(self) -> Parser:
        """The parser, loaded on first use."""
        others: Any = {name: path for name, path in self.files.items() if path and name != "model"}
        return load(self.files["model"], **others, **self.options)

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in self.__dict__.items() if key != "parser"}

    def to_disk(self, path: str | Path, **kwargs: Any) -> None:
        """Copy the model and the lists into the pipeline's folder."""
        Path(path).mkdir(parents=True, exist_ok=True)
        for name, source in self.files.items():
            target = Path(path, name)
            if source is None:
                target.unlink(missing_ok=True)
            elif target.resolve() != Path(source).resolve():
                shutil.copyfile(source, target)

    def from_disk(self, path: str | Path, **kwargs: Any) -> StoredModel:
        """Use the copies in the pipeline's folder from now on."""
        for name in self.files:
            if Path(path, name).exists():
                self.files[name] = str(Path(path, name).resolve())
        self.__dict__.pop("parser", None)
        return self

    def to_bytes(self, **kwargs: Any) -> bytes:
        """Nothing is stored in a pipeline's bytes."""
        return b""  # the config names the files

    def from_bytes(self, data: bytes, **kwargs: Any) -> StoredModel:
        """Nothing is read from a pipeline's bytes."""
        return self
