"""What the three models share: precision, an archive format version, and gold-graph metrics."""

from collections import Counter
from contextlib import AbstractContextManager
from typing import Any

import torch
from allennlp.common.checks import ConfigurationError
from allennlp.data import Vocabulary
from allennlp.models import Model
from torch import Tensor

from csdg_allennlp.plugin.heads.base import tags_of
from csdg_allennlp.plugin.migrations import FORMAT_VERSION, migrate
from csdg_allennlp.plugin.modules.packed_linear import has_bf16
from csdg_allennlp.plugin.training.distributed import gather

_PRECISIONS = ("fp32", "bf16", "auto")


class BaseModel(Model):
    """A model with a precision: `fp32`, `bf16`, or `auto` for bf16 where the hardware has it."""

    format_version: Tensor
    arc_task = ""

    def __init__(
        self,
        vocab: Vocabulary,
        train_precision: str = "auto",
        predict_precision: str = "fp32",
        **kwargs: Any,
    ) -> None:
        super().__init__(vocab, **kwargs)
        if train_precision not in _PRECISIONS or predict_precision not in _PRECISIONS:
            raise ConfigurationError(f"a precision is one of {', '.join(_PRECISIONS)}")
        self._precisions = {True: train_precision, False: predict_precision}
        self._counts: Counter[Any] = Counter()
        self.register_buffer("format_version", torch.tensor(FORMAT_VERSION))

    def load_state_dict(self, state_dict: Any, *args: Any, **kwargs: Any) -> Any:
        return super().load_state_dict(migrate(state_dict, self.arc_task), *args, **kwargs)

    @property
    def device(self) -> torch.device:
        """The device that its weights are on."""
        return self.format_version.device

    def autocast(self) -> AbstractContextManager[Any]:
        """A context that applies the precision of training or of prediction."""
        precision = self._precisions[self.training]
        enabled = precision == "bf16" or (precision == "auto" and has_bf16(self.device))
        return torch.autocast(self.device.type, torch.bfloat16, enabled)

    def tags(self, namespace: str) -> list[str]:
        """The entries of a namespace of its vocabulary, by id."""
        return tags_of(self.vocab, namespace)

    def get_metrics(self, reset: bool = False) -> dict[str, float]:
        if self.training:
            return {}
        if not reset:
            return self._metrics(self._counts)
        own, self._counts = self._counts, Counter()
        return self._metrics(sum(gather(own), Counter()))

    def _metrics(self, counts: Counter[Any]) -> dict[str, float]:
        raise NotImplementedError
