"""The rows of the paper's Table 3."""

from typing import Any

# Whether each has self-attention, and knowledge.
VARIANTS = {
    "base": (False, False),
    "attention": (True, False),
    "knowledge": (False, True),
    "both": (True, True),
}


def apply_variant(config: dict[str, Any], variant: str, seed: int) -> None:
    """A part that the config has switched off comes on at the paper's size."""
    attention, knowledge = VARIANTS[variant]
    model, encoder = config["model"], config["model"]["encoder"]
    encoder["attention_layers"] = (encoder.get("attention_layers") or 2) if attention else 0
    model["knowledge_dim"] = (model.get("knowledge_dim") or 128) if knowledge else 0
    if not knowledge:
        config["dataset_reader"].pop("knowledge", None)
    config.update(random_seed=seed, numpy_seed=seed, pytorch_seed=seed)
