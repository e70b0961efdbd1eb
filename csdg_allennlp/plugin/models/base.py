"""What the three models share: precision, an archive format version, and gold-graph metrics."""

import os
from collections import Counter
from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Any

import torch
from allennlp.common.checks import ConfigurationError
from allennlp.data import TextFieldTensors, Vocabulary
from allennlp.models import Model
from allennlp.nn.util import get_text_field_mask
from torch import Tensor

from csdg_allennlp.errors import InputError
from csdg_allennlp.graphs.scoring import Counts
from csdg_allennlp.graphs.sentence import Sentence
from csdg_allennlp.plugin.assets import is_unpacked_archive
from csdg_allennlp.plugin.dataset_readers.fields import LABELS, ROOT_LABELS
from csdg_allennlp.plugin.training.distributed import gather

FORMAT_VERSION = 1
_PRECISIONS = ("fp32", "bf16", "auto")


class BaseModel(Model):
    """A precision is `fp32`, `bf16`, or `auto`: bf16 where the hardware has it."""

    format_version: Tensor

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
        if not is_unpacked_archive(self.serialization_dir):
            # oneDNN keeps 1,024 kernels, and each new batch shape makes dozens: a gigabyte in
            # training. It reads these limits at its first product.
            for name in "ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY":
                os.environ.setdefault(name, "64")
        self._counts: Counter[Any] = Counter()
        self.register_buffer("format_version", torch.tensor(FORMAT_VERSION))

    def load_state_dict(self, state_dict: Any, *args: Any, **kwargs: Any) -> Any:
        version = int(state_dict.get("format_version", FORMAT_VERSION))
        if version != FORMAT_VERSION:
            raise InputError(f"archive format {version} needs a newer csdg_allennlp")
        return super().load_state_dict(state_dict, *args, **kwargs)

    @property
    def device(self) -> torch.device:
        return self.format_version.device

    def autocast(self) -> AbstractContextManager[Any]:
        precision = self._precisions[self.training]
        enabled = precision == "bf16" or (precision == "auto" and _has_bf16(self.device))
        return torch.autocast(self.device.type, torch.bfloat16, enabled)

    def tags(self, namespace: str) -> list[str]:
        return list(self.vocab.get_index_to_token_vocabulary(namespace).values())

    def get_metrics(self, reset: bool = False) -> dict[str, float]:
        if self.training:
            return {}
        if not reset:
            return self._metrics(self._counts)
        own, self._counts = self._counts, Counter()
        return self._metrics(sum(gather(own), Counter()))

    def _metrics(self, counts: Counter[Any]) -> dict[str, float]:
        raise NotImplementedError


def word_mask(tokens: TextFieldTensors) -> Tensor:
    """AllenNLP's own function refuses a field where two indexers give a mask."""
    masks = (tensors["mask"] for tensors in tokens.values() if "mask" in tensors)
    return get_text_field_mask(tokens) if (mask := next(masks, None)) is None else mask


def _has_bf16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.cpu._is_avx512_bf16_supported()


class ParserModel(BaseModel):
    def __init__(self, vocab: Vocabulary, **kwargs: Any) -> None:
        super().__init__(vocab, **kwargs)
        self.labels, root_labels = self.tags(LABELS), self.tags(ROOT_LABELS)
        if not root_labels or len(self.labels) < 2:
            raise InputError("the training data needs root arcs and other arcs, with labels")
        self.root_label = root_labels[0]  # the vocabulary lists the commonest first

    def forward(
        self, sentences: list[Sentence], arcs: Tensor, filler: bool = False, **inputs: Any
    ) -> dict[str, Any]:
        """`filler` marks a batch repeated to keep distributed workers in step."""
        for sentence in sentences:
            self.check(sentence)
            if not any(word.heads for word in sentence.words):
                raise InputError("the sentence has no gold arcs", sentence.source)
        rows = torch.arange(len(arcs), device=arcs.device)[:, None, None].expand(
            -1, arcs.size(1), 1
        )
        gold = torch.cat([rows, arcs], -1)[arcs[..., 0] > 0]  # sentence, dependent, head, label
        predicted = [] if self.training else [sentence.copy() for sentence in sentences]
        with self.autocast():
            loss = self._step(gold, predicted, **inputs)
        if not filler:
            for pair in zip(sentences, predicted, strict=False):
                self._counts.update(self._count(*pair))
        return {"loss": loss / sum(len(s.words) for s in sentences), "predicted": predicted}

    def parse(self, sentences: Sequence[Sentence], **inputs: Any) -> None:
        """Give the sentences their predicted arcs."""
        self._step(None, sentences, **inputs)

    def check(self, sentence: Sentence) -> None:
        """Refuse a sentence that lacks a feature which the model needs."""
        raise NotImplementedError

    def scores(self, **inputs: Any) -> tuple[Tensor, Tensor, Tensor]:
        """Arc logits, and the label scorer's vectors of each word as dependent and as head."""
        raise NotImplementedError

    def _step(self, gold: Tensor | None, to_parse: Sequence[Sentence], **inputs: Any) -> Tensor:
        """The summed loss on the gold arcs. It also parses `to_parse`, which may be empty."""
        raise NotImplementedError

    def _count(self, gold: Sentence, predicted: Sentence) -> Counts:
        raise NotImplementedError
