"""The rows of an experiment: those of the paper's Table 3, or the user's own."""

import re
from collections.abc import Sequence
from typing import Any

from csdg_allennlp.errors import InputError

# Whether each has self-attention, and knowledge.
VARIANTS = {
    "base": (False, False),
    "attention": (True, False),
    "knowledge": (False, True),
    "both": (True, True),
}


def chosen_variants(
    papers: Sequence[str] | None, own: Sequence[Sequence[str]]
) -> dict[str, str | None]:
    """Each variant's overrides by its name, or None for one of the paper's."""
    variants: dict[str, str | None] = dict.fromkeys(papers or (() if own else VARIANTS))
    for name, overrides in own:
        if name in variants or not re.fullmatch(r"\w[\w.+-]*", name):
            raise InputError(f"a variant needs a name of its own that suits a folder, not {name!r}")
        variants[name] = overrides
    return variants


def apply_variant(config: dict[str, Any], variant: str) -> None:
    """Make it one of the paper's. A part that the config has off comes on at the paper's size."""
    if config["model"]["encoder"]["type"] != "self_attention_lstm":
        raise InputError("the paper's variants need self_attention_lstm; give each --variant")
    attention, knowledge = VARIANTS[variant]
    model, encoder = config["model"], config["model"]["encoder"]
    encoder["attention_layers"] = (encoder.get("attention_layers") or 2) if attention else 0
    model["knowledge_dim"] = (model.get("knowledge_dim") or 128) if knowledge else 0
    if not knowledge:
        config["dataset_reader"].pop("knowledge", None)
