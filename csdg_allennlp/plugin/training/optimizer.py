"""AdamW as one fused kernel, which AllenNLP's `adamw` cannot ask for."""

import re
from collections.abc import Iterable
from typing import Any

import torch
from allennlp.training.optimizers import Optimizer, make_parameter_groups

Groups = list[tuple[list[str], dict[str, Any]]]
_IN_TRANSFORMER = re.compile(r"(?:^|\.)transformer(?:_model)?\.(.*)")
_LAYER = re.compile(r"\.(\d+)\.")


@Optimizer.register("fused_adamw")
class FusedAdamW(Optimizer, torch.optim.AdamW):
    """AdamW with the options of AllenNLP's, as one kernel.

    A transformer's top layer learns at `transformer_lr`, and each one below it `layer_decay` times
    as fast as the one above. `parameter_groups` come first.
    """

    def __init__(
        self,
        model_parameters: list[tuple[str, torch.nn.Parameter]],
        parameter_groups: Groups | None = None,
        lr: float = 1e-3,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 0.01,
        transformer_lr: float | None = None,
        layer_decay: float = 1.0,
    ) -> None:
        given = parameter_groups or []
        if transformer_lr is not None:
            patterns = [pattern for own, _ in given for pattern in own]
            by_depth: dict[int, list[str]] = {}
            for name, depth in depths_below_top(name for name, _ in model_parameters).items():
                if not any(re.search(pattern, name) for pattern in patterns):
                    by_depth.setdefault(depth, []).append(re.escape(name))
            given = given + [
                ([f"^({'|'.join(names)})$"], {"lr": transformer_lr * layer_decay**depth})
                for depth, names in by_depth.items()
            ]
        groups = make_parameter_groups(model_parameters, given)
        super().__init__(groups, lr=lr, betas=betas, eps=eps, weight_decay=weight_decay, fused=True)


def depths_below_top(names: Iterable[str]) -> dict[str, int]:
    """For each weight of a transformer, how many layers lie above it.

    Models name their layers variously, but all number them. What has no number is an embedding,
    or else lies on top, as a final norm does.
    """
    inner = {name: match[1] for name in names if (match := _IN_TRANSFORMER.search(name))}
    layers = {name: int(match[1]) for name in inner if (match := _LAYER.search(inner[name]))}
    top = max(layers.values(), default=0)
    return {name: top - layers.get(name, -1 if "embed" in inner[name] else top) for name in inner}
