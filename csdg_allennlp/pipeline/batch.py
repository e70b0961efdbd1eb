"""What the components work on: some sentences, and what each model makes of them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum, auto
from typing import Any

import numpy as np

from csdg_allennlp.doc.knowledge_tags import TypedSpan
from csdg_allennlp.doc.sentence import Arc, Sentence, Word
from csdg_allennlp.knowledge.dictionary import UserDictionary
from csdg_allennlp.knowledge.user_names import UserNames
from csdg_allennlp.pipeline.scores import mean_of
from csdg_allennlp.pipeline.spec import ModelSpec, Values
from csdg_allennlp.pipeline.stages import Stages, Tokenized


@dataclass(frozen=True)
class Settings:
    """What the user asks of the pipeline, beyond its models."""

    dictionary: UserDictionary = field(default_factory=UserDictionary)
    user_names: UserNames | None = None
    # Whether a word that has heads keeps them.
    keeps_arcs: bool = False
    # A teacher keeps the names, arcs and events that a sentence has, and stores its probabilities.
    is_teaching: bool = False
    # For a teacher: the types of which a sentence's own names are all that there are.
    marked_types: frozenset[str] = frozenset()


@dataclass
class Reading:
    """One model's view of a batch. `values` grows with each stage that has run."""

    model: Stages
    tokenized: Sequence[Tokenized]
    values: Values = field(default_factory=dict)
    # Whether it has a say in arcs and labels, and in nothing else.
    is_graph_only: bool = False


class NameSource(IntEnum):
    """Where a name comes from. Of two names that overlap, that of the earlier source stays."""

    CORPUS = auto()
    USER_LIST = auto()
    SUMS = auto()  # those of the rules that no name reaches out of
    ENTITY_HEAD = auto()
    KNOWLEDGE_TAGS = auto()
    RULES = auto()


@dataclass
class Batch:
    """The components fill in its sentences. Several readings are averaged."""

    sentences: Sequence[Sentence]
    readings: list[Reading]
    settings: Settings

    def __post_init__(self) -> None:
        # For each sentence: the names that each source proposes, as spans of characters.
        self.proposals: list[dict[NameSource, list[TypedSpan]]] = [{} for _ in self.sentences]
        # For each sentence: the words whose POS tag is the model's own choice.
        self.model_tagged: list[list[Word]] = [[] for _ in self.sentences]
        # For each sentence, if any arcs are kept: the given arcs, by their word's id.
        self.kept_arcs: list[dict[int, list[Arc]]] = []
        # The predicates that were found, as (sentence, word id) rows.
        self.predicates = np.zeros((0, 2), np.int64)

    @property
    def spec(self) -> ModelSpec:
        """The first model's spec, whose rules and decoder apply."""
        return self.readings[0].model.spec

    def having(self, logits: str) -> list[Reading]:
        """The readings that have these logits, without those for graphs alone."""
        return [one for one in self.readings if logits in one.values and not one.is_graph_only]

    def mean(self, logits: str) -> np.ndarray:
        """The mean of the logits of that name, which every model must lay out alike."""
        return mean_of([one.values[logits] for one in self.having(logits)])

    def store(self, row: int, kind: str, entries: list[list[Any]]) -> None:
        """Keep a teacher's probabilities with a sentence, as `formats.soft_targets` lays out."""
        sentence = self.sentences[row]
        sentence.soft = (sentence.soft or {}) | {kind: entries}
