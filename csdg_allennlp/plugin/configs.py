"""Evaluating a training config."""

from typing import Any

from allennlp.common import Params

from csdg_allennlp.errors import InputError


def read_config(path: str, overrides: str) -> dict[str, Any]:
    try:
        return Params.from_file(path, overrides).as_dict(quiet=True)
    except (RuntimeError, ValueError) as error:
        raise InputError(str(error).strip(), path) from None
