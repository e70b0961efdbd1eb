"""Scorers of arcs, over all pairs of words, and of labels, over chosen pairs only."""

import torch
from allennlp.common import Registrable
from torch import Tensor, nn

_MOST_DISTANCE = 32
# One for each signed distance, and the last for the root.
DISTANCE_BUCKETS = 2 * _MOST_DISTANCE + 2
# About one pair in twenty is an arc. Starting there spares the first epochs.
_ARC_PRIOR_LOGIT = -3.0


def projection(input_dim: int, hidden_dim: int, dropout: float = 0.0) -> nn.Module:
    """A linear layer, GELU and dropout."""
    return nn.Sequential(nn.Linear(input_dim, hidden_dim), nn.GELU(), nn.Dropout(dropout))


def distance_bias(weights: Tensor, states: Tensor) -> Tensor:
    """A logit for each (dependent, head) pair of `states`, from `DISTANCE_BUCKETS` weights."""
    positions = torch.arange(states.size(1), device=states.device)
    buckets = (positions - positions[:, None]).clamp(-_MOST_DISTANCE, _MOST_DISTANCE)
    buckets = torch.where(positions == 0, _MOST_DISTANCE + 1, buckets) + _MOST_DISTANCE
    # Scaled up so that it learns as fast as the layers beside it.
    return 10 * weights[buckets]


class ArcScorer(nn.Module, Registrable):
    """(batch, 1 + words, width) to logits (batch, dependent, head)."""

    default_implementation = "biaffine"


@ArcScorer.register("biaffine")
class BiaffineArcScorer(ArcScorer):
    """A bilinear product of the two words, with a term for each, and optionally for distance."""

    def __init__(
        self, input_dim: int, hidden_dim: int, dropout: float = 0.0, distance_bias: bool = False
    ) -> None:
        super().__init__()
        self.dependent = projection(input_dim, hidden_dim, dropout)
        self.head = projection(input_dim, hidden_dim, dropout)
        # The bias of this layer is the head's linear term.
        self.bilinear = nn.Linear(hidden_dim, hidden_dim)
        self.dependent_term = nn.Linear(hidden_dim, 1)
        nn.init.constant_(self.dependent_term.bias, _ARC_PRIOR_LOGIT)
        self._scale = hidden_dim**-0.5
        self.distance = nn.Parameter(torch.zeros(DISTANCE_BUCKETS)) if distance_bias else None

    def forward(self, states: Tensor) -> Tensor:
        dependents, heads = self.dependent(states), self.head(states)
        products = self.bilinear(dependents) @ heads.transpose(1, 2)
        logits = products.float() * self._scale + self.dependent_term(dependents)
        return logits if self.distance is None else logits + distance_bias(self.distance, states)


@ArcScorer.register("mlp")
class MlpArcScorer(ArcScorer):
    """BIST's scorer: one tanh layer over the dependent and the head."""

    def __init__(self, input_dim: int, hidden_dim: int) -> None:
        super().__init__()
        self.dependent = nn.Linear(input_dim, hidden_dim)
        self.head = nn.Linear(input_dim, hidden_dim, bias=False)
        self.output = nn.Linear(hidden_dim, 1, bias=False)

    def forward(self, states: Tensor) -> Tensor:
        hidden = self.dependent(states)[:, :, None] + self.head(states)[:, None]
        return (hidden.tanh_() @ self.output.weight[0]).float()


class LabelScorer(nn.Module, Registrable):
    """`project` runs once for each word; `forward` maps its (arcs, width) rows to label logits.

    The rows of `output` are the labels.
    """

    default_implementation = "biaffine"

    def __init__(self, input_dim: int, hidden_dim: int, dropout: float) -> None:
        super().__init__()
        self.dependent = projection(input_dim, hidden_dim, dropout)
        self.head = projection(input_dim, hidden_dim, dropout)

    def project(self, states: Tensor) -> tuple[Tensor, Tensor]:
        """Each word's vector as a dependent, and as a head."""
        return self.dependent(states), self.head(states)


@LabelScorer.register("biaffine")
class BiaffineLabelScorer(LabelScorer):
    """A bilinear product of the two words for each label, plus a linear term."""

    def __init__(self, input_dim: int, labels: int, hidden_dim: int, dropout: float = 0.0) -> None:
        super().__init__(input_dim, hidden_dim, dropout)
        self._shape = (labels, hidden_dim)
        self.output = nn.ModuleDict(
            {
                "bilinear": nn.Linear(hidden_dim, labels * hidden_dim, bias=False),
                "linear": nn.Linear(2 * hidden_dim, labels),
            }
        )
        nn.init.zeros_(self.output.get_parameter("bilinear.weight"))

    def forward(self, dependents: Tensor, heads: Tensor) -> Tensor:
        rows = self.output["bilinear"](dependents).reshape(-1, *self._shape)
        products = (rows @ heads[..., None]).squeeze(-1) * self._shape[1] ** -0.5
        return (products + self.output["linear"](torch.cat([dependents, heads], -1))).float()


@LabelScorer.register("mlp")
class MlpLabelScorer(LabelScorer):
    """One hidden layer over the dependent, the head and their product."""

    def __init__(self, input_dim: int, labels: int, hidden_dim: int, dropout: float = 0.0) -> None:
        super().__init__(input_dim, hidden_dim, dropout)
        self.hidden = projection(3 * hidden_dim, hidden_dim, dropout)
        self.output = nn.Linear(hidden_dim, labels)

    def forward(self, dependents: Tensor, heads: Tensor) -> Tensor:
        pairs = torch.cat([dependents, heads, dependents * heads], -1)
        return self.output(self.hidden(pairs)).float()
