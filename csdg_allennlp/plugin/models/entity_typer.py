"""The paper's two-stage entity typer: an MLP to train with, nearest templates to predict."""

from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from allennlp.data import TextFieldTensors, Vocabulary
from allennlp.models import Model
from allennlp.modules import TokenEmbedder
from torch import Tensor, nn
from torch.nn import functional

from csdg_allennlp.errors import InputError
from csdg_allennlp.knowledge.knn import (
    MAX_NAME_PIECES,
    OUTCOMES,
    Templates,
    outcome_of,
    typing_metrics,
)
from csdg_allennlp.pipeline.spec import FIRST_TAG, UNKNOWN
from csdg_allennlp.plugin.dataset_readers.typed_entities import TYPES
from csdg_allennlp.plugin.heads.base import tagger
from csdg_allennlp.plugin.models.base import BaseModel
from csdg_allennlp.plugin.modules.packed_linear import pack_linear_layers
from csdg_allennlp.plugin.modules.transformer import SubwordEmbedder, piece_mask_of

_UNFILLED = -1


@Model.register("entity_typer")
class EntityTyper(BaseModel):
    """The `entity_templates` callback picks the templates, k and delta. They are buffers, so
    each checkpoint holds the ones that go with its weights."""

    default_predictor = "entity_typer"
    template_vectors: Tensor
    template_outcomes: Tensor
    k_and_delta: Tensor

    def __init__(
        self,
        vocab: Vocabulary,
        embedder: TokenEmbedder,
        hidden_dim: int = 256,
        dropout: float = 0.1,
        templates_per_type: int = 20,
        space: str = "probabilities",
        **kwargs: Any,
    ) -> None:
        super().__init__(vocab, **kwargs)
        if not isinstance(embedder, SubwordEmbedder):
            raise InputError("entity_typer needs pretrained_transformer_last_subword")
        self.embedder, self.types = embedder, self.tags(TYPES)
        self.templates_per_type = templates_per_type
        self.dropout = nn.Dropout(dropout)
        self.classifier = tagger(embedder.get_output_dim(), hidden_dim, len(self.types))
        slots = templates_per_type * (len(self.types) - FIRST_TAG)
        widths = {"cls": embedder.get_output_dim(), "probabilities": len(self.types)}
        if space not in widths:
            raise InputError(f"the typer's space is cls or probabilities, not {space!r}")
        self._space = space
        self.register_buffer("template_vectors", torch.zeros(slots, widths[space]))
        self.register_buffer("template_outcomes", torch.full((slots,), _UNFILLED))
        self.register_buffer("k_and_delta", torch.zeros(2, dtype=torch.long))
        # Left by the callback after a training step, and run before the next validation.
        self.pending_calibration: Callable[[], None] | None = None
        pack_linear_layers(self)

    @property
    def templates(self) -> Templates:
        """The stored templates, with their k and delta."""
        k, delta = self.k_and_delta.tolist()
        if not k:
            raise InputError("the typer has no templates; it needs the entity_templates callback")
        filled = self.template_outcomes != _UNFILLED
        vectors, outcomes = self.template_vectors[filled], self.template_outcomes[filled]
        return Templates(vectors.cpu().numpy(), outcomes.cpu().numpy(), k, delta)

    def store_templates(self, templates: Templates) -> None:
        """Keep the templates in the model's buffers."""
        count = len(templates.outcomes)
        self.template_outcomes.fill_(_UNFILLED)
        self.template_outcomes[:count] = torch.from_numpy(templates.outcomes)
        self.template_vectors[:count] = torch.from_numpy(templates.vectors)
        self.k_and_delta.copy_(torch.tensor([templates.k, templates.delta]))

    def _encode(self, piece_ids: Tensor, piece_mask: Tensor) -> tuple[Tensor, Tensor]:
        """The vectors that the kNN compares, and the MLP's logits."""
        first = self.embedder.encode(piece_ids, piece_mask)[:, 0]
        logits = self.classifier(self.dropout(first)).float()
        return first.float() if self._space == "cls" else logits.softmax(1), logits

    def embed(self, piece_ids: Tensor, piece_mask: Tensor) -> dict[str, Tensor]:
        """The vectors of names that the kNN compares."""
        return {"vectors": self._encode(piece_ids, piece_mask)[0]}

    def first_stage(self, vectors: Tensor) -> list[str]:
        """The types that the MLP gives these vectors."""
        scores = self.classifier(vectors) if self._space == "cls" else vectors
        return [self.types[FIRST_TAG + index] for index in scores[:, FIRST_TAG:].argmax(1).tolist()]

    def forward(
        self,
        tokens: TextFieldTensors,
        types: Tensor,
        entities: list[tuple[str, str]],
        filler: bool = False,
    ) -> dict[str, Any]:
        (pieces,) = tokens.values()
        ids = pieces["piece_ids"][:, :MAX_NAME_PIECES]
        with self.autocast():
            vectors, logits = self._encode(ids, piece_mask_of(ids, pieces["piece_ends"]))
        if not self.training and self.pending_calibration:
            self.pending_calibration()
            self.pending_calibration = None
        if not self.training and not filler:
            gold = [outcome_of(kind) for _, kind in entities]
            stages = {
                "": self.templates.classify(vectors.detach().cpu().numpy()).tolist(),
                "mlp_": [outcome_of(kind) for kind in self.first_stage(vectors)],
            }
            for stage, predicted in stages.items():
                self._counts.update((stage, *pair) for pair in zip(gold, predicted, strict=True))
        loss = functional.cross_entropy(logits, types[:, 0], ignore_index=UNKNOWN, reduction="sum")
        return {"loss": loss / len(entities)}

    def _metrics(self, counts: Counter[Any]) -> dict[str, float]:
        matrices = {stage: np.zeros((len(OUTCOMES),) * 2) for stage in ("", "mlp_")}
        for (stage, gold, predicted), count in counts.items():
            matrices[stage][gold, predicted] = count
        return {
            stage + key: value
            for stage, matrix in matrices.items()
            for key, value in typing_metrics(matrix).items()
        }
