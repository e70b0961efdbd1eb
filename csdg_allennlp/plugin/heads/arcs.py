"""What the graph and tree heads share. Arc scores are (batch, dependent, head)."""

from collections.abc import Iterable, Iterator
from typing import Any, ClassVar

import torch
from allennlp.common import Lazy
from allennlp.data import Vocabulary
from torch import Tensor

from csdg_allennlp.doc.sentence import Arc, Word
from csdg_allennlp.errors import InputError
from csdg_allennlp.pipeline.spec import Values
from csdg_allennlp.plugin.heads.base import Entries, Example, Head, Target, in_convention, tags_of
from csdg_allennlp.plugin.modules.scorers import ArcScorer, LabelScorer

LABELS, ROOT_LABELS = "labels", "root_labels"
IMPOSSIBLE = -1e4


class ArcHead(Head):
    """A head that scores every pair of words, and the labels of chosen pairs."""

    reads = "encoded"
    namespaces: ClassVar = {LABELS: LABELS, ROOT_LABELS: ROOT_LABELS}
    softened = (
        *(f"arc_scorer.{name}" for name in ("output", "bilinear", "dependent_term", "distance")),
        "label_scorer.output",
    )

    def __init__(
        self,
        vocab: Vocabulary,
        input_dim: int,
        arc_scorer: Lazy[ArcScorer],
        label_scorer: Lazy[LabelScorer],
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.labels, root_labels = (
            tags_of(vocab, in_convention(self.convention, name)) for name in (LABELS, ROOT_LABELS)
        )
        if not root_labels or len(self.labels) < 2:
            raise InputError("the training data needs root arcs and other arcs, with labels")
        self.root_label = root_labels[0]  # the vocabulary lists the commonest first
        self.arc_scorer = arc_scorer.construct(input_dim=input_dim)
        self.label_scorer = label_scorer.construct(input_dim=input_dim, labels=len(self.labels))

    @staticmethod
    def arcs_into(word: Word) -> Iterable[Arc]:
        """The arcs of a word that this head learns from."""
        raise NotImplementedError

    @classmethod
    def gold_arcs(cls, words: Iterable[Word]) -> list[tuple[int, int, str]]:
        """The words' arcs as (dependent, head, label)."""
        return [(word.id, arc.head, arc.label) for word in words for arc in cls.arcs_into(word)]

    @classmethod
    def targets(cls, example: Example) -> dict[str, Entries]:
        gold = cls.gold_arcs(example.sentence.words)
        if not gold:
            return {}
        return {
            "arcs": example.soft("arcs") or [(*pair, 1) for pair in {arc[:2]: 0 for arc in gold}],
            LABELS: example.soft(LABELS) or [(*arc, 1) for arc in gold],
            ROOT_LABELS: [(label, 1) for _, head, label in gold if head == 0],
        }

    @classmethod
    def is_taught(cls, vocab: Vocabulary, convention: str) -> bool:
        return bool(tags_of(vocab, in_convention(convention, LABELS)))

    def forward(self, states: Tensor) -> Values:
        as_dependent, as_head = self.label_scorer.project(states)
        return {"arcs": self.arc_scorer(states), "as_dependent": as_dependent, "as_head": as_head}

    def label_logits(self, values: Values, target: Target) -> Tensor:
        """The label logits of each entry's arc. An arc with several entries is scored once."""
        arcs, owners = torch.unique(target.at[:, :3], dim=0, return_inverse=True)
        rows, dependents, heads = arcs.unbind(1)
        values["dependents"] = values["as_dependent"][rows, dependents]
        values["heads"] = values["as_head"][rows, heads]
        values["labels"] = self.label_scorer(values["dependents"], values["heads"])
        return values["labels"][owners]

    def rows(self) -> Iterator[tuple[str, str]]:
        yield "label_scorer.output.", in_convention(self.convention, LABELS)
