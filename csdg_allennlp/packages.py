"""The user's own packages, whose components a stored model may name."""

import importlib
import os
import pkgutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from csdg_allennlp.errors import InputError

ADVICE = "if it is your own, name its package with --include-package"
_included: ContextVar[tuple[str, ...]] = ContextVar("included", default=())


@contextmanager
def including(names: Iterable[str]) -> Iterator[None]:
    """Import the packages, and inside, accept the components that they register."""
    new = [name for name in names if name not in included()]
    for name in new:
        _import(name)
    token = _included.set((*included(), *new))
    try:
        yield
    finally:
        _included.reset(token)


def included() -> tuple[str, ...]:
    """The names of the packages that are included here."""
    return _included.get()


def is_included(module: str) -> bool:
    """Whether the module is an included package, or lies in one."""
    return any(f"{module}.".startswith(f"{name}.") for name in included())


def _import(name: str) -> None:
    """As AllenNLP does: from the working folder too, and with the public submodules."""
    sys.path.insert(0, folder := os.getcwd())
    try:
        module = importlib.import_module(name)
    except ImportError as error:
        raise InputError(f"cannot import {name}: {error}") from None
    finally:
        sys.path.remove(folder)
    for inner in pkgutil.iter_modules(getattr(module, "__path__", ())):
        if not inner.name.startswith("_"):
            _import(f"{name}.{inner.name}")
