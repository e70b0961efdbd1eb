"""Evaluating and rewriting training configs."""

from typing import Any

from allennlp.common import Params, params

from csdg_allennlp.errors import InputError

_FILES = ("model_name", "index", "typer")


def read_config(path: str, overrides: str) -> dict[str, Any]:
    """A jsonnet file, evaluated with overrides as `allennlp train` takes them."""
    try:
        return Params.from_file(path, overrides).as_dict(quiet=True)
    except (RuntimeError, ValueError) as error:
        raise InputError(str(error).strip(), path) from None


def with_overrides(config: dict[str, Any], overrides: str, source: str) -> dict[str, Any]:
    """A copy of the config, with overrides as `allennlp train` takes them."""
    try:
        return params.with_overrides(config, params.parse_overrides(overrides))
    except (RuntimeError, ValueError) as error:
        raise InputError(str(error).strip(), source) from None


def with_files_from(model: str, config: Any) -> Any:
    """A stored config, with the transformer, index and typer that it names taken from `model`."""
    if not isinstance(config, dict):
        return config
    own = {
        key: model if key in _FILES and isinstance(value, str) else with_files_from(model, value)
        for key, value in config.items()
    }
    is_transformer = own.get("type") == "pretrained_transformer_last_subword"
    return own | {"weights": "random"} if is_transformer else own
