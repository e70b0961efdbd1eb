"""One tag for each word."""

from collections.abc import Iterator, Mapping
from typing import Any, ClassVar

from allennlp.data import Vocabulary
from torch import Tensor

from csdg_allennlp.pipeline.spec import FIRST_TAG, Values
from csdg_allennlp.plugin.heads.base import (
    Entries,
    Example,
    Head,
    Target,
    cross_entropy,
    in_convention,
    tagger,
    tags_of,
)


class TagsHead(Head):
    """A head with one tag for each word. Its task is the `Word` attribute that it predicts."""

    reads = "word_states"
    softened: ClassVar[tuple[str, ...]] = ("layers.2.",)

    def __init_subclass__(cls) -> None:
        if "task" in vars(cls) and "namespaces" not in vars(cls):
            cls.namespaces = {cls.task: cls.task}

    def __init__(self, vocab: Vocabulary, input_dim: int, hidden_dim: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._namespace = in_convention(self.convention, self.task)
        self.tags = tags_of(vocab, self._namespace)
        self.layers = tagger(input_dim, hidden_dim, len(self.tags))

    @classmethod
    def targets(cls, example: Example) -> dict[str, Entries]:
        tags = ((word.id, getattr(word, cls.task), 1) for word in example.sentence.words)
        entries = example.soft(cls.task) or [entry for entry in tags if entry[1] is not None]
        return {cls.task: [(word - 1, *rest) for word, *rest in entries]} if entries else {}

    @classmethod
    def is_taught(cls, vocab: Vocabulary, convention: str) -> bool:
        return len(tags_of(vocab, in_convention(convention, cls.task))) > FIRST_TAG

    def forward(self, states: Tensor) -> Values:
        return {self.task: self.layers(states).float()}

    def loss(self, values: Values, targets: Mapping[str, Target]) -> Tensor:
        return cross_entropy(values[self.task].log_softmax(-1), targets[self.task])

    def rows(self) -> Iterator[tuple[str, str]]:
        yield "layers.2.", self._namespace


@Head.register("pos")
class PosHead(TagsHead):
    """Predicts each word's POS tag."""

    task = "pos"


@Head.register("knowledge")
class KnowledgeHead(TagsHead):
    """Predicts each word's BIO knowledge tag."""

    task = "knowledge"
