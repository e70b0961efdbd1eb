"""Word boundaries: whether each unit starts a word."""

from collections.abc import Mapping
from typing import Any

from allennlp.data import Vocabulary
from torch import Tensor

from csdg_allennlp.pipeline.spec import Values
from csdg_allennlp.plugin.heads.arcs import LABELS
from csdg_allennlp.plugin.heads.base import (
    TASKS,
    Entries,
    Example,
    Head,
    Target,
    binary_cross_entropy,
    tagger,
    tags_of,
)
from csdg_allennlp.rules.words import WordRules

_ALL_RULES = WordRules()


@Head.register("words")
class WordsHead(Head):
    """Gives the first piece of each unit the logit that it starts a word."""

    task, reads = "words", "states"
    softened = ("layers.2.",)

    def __init__(self, input_dim: int, hidden_dim: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.layers = tagger(input_dim, hidden_dim, 1)

    @classmethod
    def targets(cls, example: Example) -> dict[str, Entries]:
        starts = {word.start for word in example.sentence.words}
        if not starts or not example.tokenizer:
            return {}
        gold = ((start, start in starts) for start, _ in example.units.spans)
        return {"words": example.on_pieces(example.soft("words") or list(gold))}

    @classmethod
    def disputes(cls, example: Example) -> Mapping[str, int]:
        """A teacher's words have no vote, since the rules had a hand in them."""
        starts = {word.start for word in example.sentence.words}
        if not starts or not example.tokenizer or example.soft("words"):
            return {}
        return _ALL_RULES.disputes(example.sentence.text, example.units.spans, starts)

    @classmethod
    def is_taught(cls, vocab: Vocabulary, convention: str) -> bool:
        tasks = tags_of(vocab, TASKS)
        # An archive of format 1 lists no tasks, and always learned from words with arcs.
        is_unlisted = "graph" not in tasks and bool(tags_of(vocab, LABELS))
        return is_unlisted or super().is_taught(vocab, convention)

    def forward(self, states: Tensor) -> Values:
        return {"words": self.layers(states)[..., 0].float()}

    def loss(self, values: Values, targets: Mapping[str, Target]) -> Tensor:
        return binary_cross_entropy(values["words"], targets["words"])
