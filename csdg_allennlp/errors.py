"""Errors that are the user's to fix. Commands show them without a traceback."""

import importlib.util
from typing import Any


class InputError(ValueError):
    """A file, record, option or model that cannot be used, with where and why."""

    # Whether a file could not be read at all, and the other fields of a bad record.
    is_whole_file = False
    meta: dict[str, Any] | None = None

    def __init__(self, cause: str, source: str = "") -> None:
        super().__init__(f"{source}: {cause}" if source else cause)
        self.source = source


class MissingExtra(ImportError):
    """A feature whose optional libraries are not installed."""


_EXTRA_MODULES = {
    "train": ("torch", "allennlp"),
    "plot": ("matplotlib",),
    "serve": ("fastapi", "uvicorn"),
    "parquet": ("pyarrow",),
    "excel": ("python_calamine",),
    "dask": ("distributed",),
}


def require_extra(extra: str, purpose: str) -> None:
    """Raise `MissingExtra`, with the command that installs it, unless the extra is there."""
    if all(importlib.util.find_spec(module) for module in _EXTRA_MODULES[extra]):
        return
    command = f'pip install ".[{extra}]"'
    if extra == "train":
        command += " && pip install --no-deps allennlp==2.10.1"
    raise MissingExtra(f"{purpose} needs the {extra} extra. In a clone of the project: {command}")
