"""A torch network as the pipeline's `Network`, which takes and gives arrays."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from csdg_allennlp.pipeline.spec import STAGES, Network, Values
from csdg_allennlp.plugin.models.base import BaseModel

# A value that only this stage gives.
_SIGNS = {"encode": "states", "tag": "word_states", "score_arcs": "arcs"}


def to_arrays(values: Mapping[str, torch.Tensor]) -> Values:
    """The tensors as NumPy arrays, with floats in fp32."""
    return {
        name: (one.float() if one.is_floating_point() else one).detach().cpu().numpy()
        for name, one in values.items()
    }


@dataclass
class TorchNetwork:
    """Runs the stages of a torch model, on its device and at its precision."""

    model: BaseModel

    def __call__(self, stage: str, values: Mapping[str, np.ndarray]) -> Values:
        inputs = {name: values[name] for name in STAGES[stage] if name in values}
        return self.call(getattr(self.model.network, stage), **inputs)

    def call(self, method: Any, **arrays: np.ndarray) -> Values:
        """Call any method of the model with arrays for its tensors."""
        tensors = {key: torch.from_numpy(one).to(self.model.device) for key, one in arrays.items()}
        with torch.no_grad(), self.model.autocast():
            return to_arrays(method(**tensors))


class Replay:
    """Answers from one forward pass wherever a stage's inputs equal those of that pass."""

    def __init__(self, network: Network, values: Values) -> None:
        self._network, self._values = network, values
        self._labels = dict(zip(_pairs(values), values.get("labels", ()), strict=True))

    def __call__(self, stage: str, values: Mapping[str, np.ndarray]) -> Mapping[str, np.ndarray]:
        if stage == "score_labels":
            return self._score_labels(values)
        known = self._values
        names = [name for name in STAGES[stage] if name in known]
        if _SIGNS[stage] in known and all(np.array_equal(values[n], known[n]) for n in names):
            return known
        return self._network(stage, values)

    def _score_labels(self, values: Mapping[str, np.ndarray]) -> Values:
        """Most chosen arcs are gold arcs, whose labels the loss has scored already."""
        keys = _pairs(values)
        if new := [index for index, key in enumerate(keys) if key not in self._labels]:
            scored = self._network("score_labels", {name: one[new] for name, one in values.items()})
            self._labels.update(zip((keys[index] for index in new), scored["labels"], strict=True))
        return {"labels": np.stack([self._labels[key] for key in keys])}


def _pairs(values: Mapping[str, np.ndarray]) -> list[bytes]:
    sides = (values.get(name, ()) for name in STAGES["score_labels"])
    return [dependent.tobytes() + head.tobytes() for dependent, head in zip(*sides, strict=True)]
