"""The subjects and objects of predicates, whether the graph states them or not."""

from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from csdg_allennlp.doc.events import CORE_LABELS, SIDES, core_roles
from csdg_allennlp.pipeline.spec import Values
from csdg_allennlp.plugin.heads.base import Entries, Example, Head, Target
from csdg_allennlp.plugin.heads.graph import label_loss
from csdg_allennlp.plugin.modules.scorers import DISTANCE_BUCKETS, distance_bias, projection

_PRIOR_LOGIT = -3.0  # few pairs are roles
_SUREST_ARC = 8.0  # a logit
_LABEL_WEIGHT = 0.3


@Head.register("roles")
class RolesHead(Head):
    """A biaffine scorer with a channel for each side, which also sees the graph's arc logits.

    A role's label is the sum of two opinions: its word's and its predicate's.
    """

    task, reads, also_reads = "roles", "encoded", ("arcs",)

    def __init__(self, input_dim: int, hidden_dim: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.word = projection(input_dim, hidden_dim)
        self.predicate = projection(input_dim, hidden_dim)
        self.bilinear = nn.Linear(hidden_dim, 2 * hidden_dim)
        self.word_term = nn.Linear(hidden_dim, 2)
        nn.init.constant_(self.word_term.bias, _PRIOR_LOGIT)
        self.distance = nn.Parameter(torch.zeros(2, DISTANCE_BUCKETS))
        # For each side, the weights of an arc from the predicate and of an arc into it.
        self.arc_weights = nn.Parameter(torch.tensor([[0.2, 0.1], [0.2, 0.1]]))
        self.word_labels = nn.Linear(hidden_dim, len(CORE_LABELS))
        self.predicate_labels = nn.Linear(hidden_dim, len(CORE_LABELS))
        self._hidden_dim = hidden_dim

    @classmethod
    def targets(cls, example: Example) -> dict[str, Entries]:
        sentence = example.sentence
        if not sentence.has_arcs:
            return {}
        roles = example.soft("roles") or [(*role, 1) for role in set(core_roles(sentence))]
        return {
            "predicates": [(word.id, 1) for word in sentence.words if word.event],
            "roles": sorted((*pair, CORE_LABELS.index(label), p) for *pair, label, p in roles),
        }

    def forward(self, states: Tensor, arcs: Tensor) -> Values:  # type: ignore[override]
        """`roles` are (batch, side, word, predicate), with the root at 0 as in `arcs`."""
        words, predicates = self.word(states), self.predicate(states)
        arcs = arcs.detach().clamp(-_SUREST_ARC, _SUREST_ARC)  # this task leaves the graph alone
        word_terms, sides = self.word_term(words).float(), []
        for side, turned in enumerate(self.bilinear(words).split(self._hidden_dim, -1)):
            products = (turned @ predicates.transpose(1, 2)).float() * self._hidden_dim**-0.5
            forwards, backwards = self.arc_weights[side, 0], self.arc_weights[side, 1]
            from_graph = forwards * arcs + backwards * arcs.transpose(1, 2)
            from_place = distance_bias(self.distance[side], states)
            sides.append(products + word_terms[..., side : side + 1] + from_graph + from_place)
        return {
            "roles": torch.stack(sides, 1),
            "word_role_labels": self.word_labels(words).float(),
            "predicate_role_labels": self.predicate_labels(predicates).float(),
        }

    def loss(self, values: Values, targets: Mapping[str, Target]) -> Tensor:
        """Binary cross-entropy of each word with each marked predicate, plus that of labels."""
        logits = values["roles"]
        is_word = functional.pad(values["word_mask"], (1, 0), value=False)
        is_predicate = torch.zeros_like(is_word)
        is_predicate[targets["predicates"].at.unbind(1)] = True
        is_loop = torch.eye(logits.size(2), dtype=torch.bool, device=logits.device)
        possible = is_word[:, None, :, None] & is_predicate[:, None, None, :] & ~is_loop
        none = Target(logits.new_zeros(0, 4).long(), logits.new_zeros(0))
        roles = targets.get("roles", none)
        rows, words, predicates, labels = roles.at.unbind(1)
        sides = labels.new_tensor([SIDES[label] for label in CORE_LABELS])[labels]
        wanted = torch.zeros_like(logits)
        wanted.index_put_((rows, sides, words, predicates), roles.probability, accumulate=True)
        pair_loss = functional.binary_cross_entropy_with_logits(
            logits, wanted.clamp(max=1), possible.float(), reduction="sum"
        )
        label_logits = values["word_role_labels"][rows, words]
        label_logits = label_logits + values["predicate_role_labels"][rows, predicates]
        return pair_loss + _LABEL_WEIGHT * label_loss(label_logits, roles, smoothing=0)
