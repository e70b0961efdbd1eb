"""Averaging a fine-tuned encoder with the one that it started as."""

from collections.abc import Iterable
from typing import Any

from allennlp.training.moving_average import MovingAverage
from torch import Tensor


@MovingAverage.register("with_start")
class AverageWithStart(MovingAverage):
    """What is validated and stored has an embedder `share` of the way back to its first weights."""

    def __init__(self, parameters: Iterable[tuple[str, Tensor]], share: float = 0.5) -> None:
        super().__init__((name, one) for name, one in parameters if name.startswith("embedder."))
        self._share = share

    def apply(self, num_updates: int | None = None) -> None:
        pass

    def assign_average_value(self) -> None:
        for name, parameter in self._parameters:
            self._backups[name].copy_(parameter.data)
            parameter.data.lerp_(self._shadows[name], self._share)

    # AllenNLP's own two would leave a recovered run averaging copies of the model's weights.
    def state_dict(self) -> dict[str, Any]:
        return self._shadows

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        for name, start in self._shadows.items():
            start.copy_(state_dict[name])
