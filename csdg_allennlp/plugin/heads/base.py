"""What all heads share."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

from allennlp.common import Registrable
from allennlp.data import Vocabulary
from torch import Tensor, nn
from torch.nn import functional

from csdg_allennlp.doc.sentence import Sentence
from csdg_allennlp.knowledge.annotator import Annotator
from csdg_allennlp.pipeline.spec import Values
from csdg_allennlp.text.pieces import PieceTokenizer
from csdg_allennlp.text.units import Units, units_of

# The vocabulary's list of the heads that the training data has targets for.
TASKS = "tasks"
# Its list of the rules that the training data contradicts more often than it follows them.
DISPUTED_RULES = "disputed_rule_labels"

# Where, then a name if the kind of target has names, then its probability: 1 in gold data.
Entries = Sequence[Sequence[Any]]


class Target(NamedTuple):
    """A batch's entries of one kind. What has no entry is not annotated, and gives no loss."""

    at: Tensor  # (entries, sentence + where + name id)
    probability: Tensor  # (entries,)


@dataclass
class Example:
    """A sentence as the heads learn from it, with what it takes to parse its text afresh."""

    sentence: Sentence
    # The types that its corpus marks. A name of another type may lie in its unmarked text.
    entity_types: frozenset[str] = frozenset()
    tokenizer: PieceTokenizer | None = None
    annotator: Annotator | None = None

    def soft(self, kind: str) -> Entries | None:
        """A teacher's entries of this kind, if the sentence has any."""
        return (self.sentence.soft or {}).get(kind)

    @cached_property
    def units(self) -> Units:
        """The sentence's units and their pieces."""
        assert self.tokenizer
        return units_of(self.sentence, self.tokenizer)

    def on_pieces(self, entries: Entries) -> Entries:
        """Move entries from characters to the first pieces of the units that start there."""
        spans, pieces = self.units
        at = {start: piece for (start, _), piece in zip(spans, pieces.bounds, strict=False)}
        return [(at[character], *rest) for character, *rest in entries if character in at]

    def to_json(self) -> dict[str, Any]:
        """The sentence, as AllenNLP logs a batch."""
        return self.sentence.to_json()


def in_convention(convention: str, name: str) -> str:
    """The name of a head or of a vocabulary namespace. The main convention is the empty one."""
    return f"{convention}-{name}" if convention else name


def tags_of(vocab: Vocabulary, namespace: str) -> list[str]:
    """The entries of a namespace by id, or none if there is no such namespace."""
    if namespace not in vocab.get_namespaces():
        return []  # asking would add it, and AllenNLP cannot save an empty one
    return list(vocab.get_index_to_token_vocabulary(namespace).values())


class Head(nn.Module, Registrable):
    """One task's targets, logits and loss. It is registered under the task's name."""

    task: ClassVar[str]
    # The value that it reads: `states` of pieces, `word_states`, or the words once `encoded`.
    reads: ClassVar[str]
    # Further values that `forward` takes, such as the logits of a head before it.
    also_reads: ClassVar[tuple[str, ...]] = ()
    # The vocabulary namespace of each kind of target that has names.
    namespaces: ClassVar[dict[str, str]] = {}
    # Prefixes of the weights that a warm start's `temperature` divides.
    softened: ClassVar[tuple[str, ...]] = ()

    def __init__(self, convention: str = "", weight: float = 1.0) -> None:
        super().__init__()
        self.convention, self.weight = convention, weight

    @classmethod
    def targets(cls, example: Example) -> dict[str, Entries]:
        """Each kind of entry that the sentence has for this task."""
        raise NotImplementedError

    @classmethod
    def disputes(cls, example: Example) -> Mapping[str, int]:
        """For each rule of this task, how often the sentence breaks it, less how often not."""
        return {}

    @classmethod
    def is_taught(cls, vocab: Vocabulary, convention: str) -> bool:
        """Whether the training data had targets for this task, in this convention."""
        return in_convention(convention, cls.task) in tags_of(vocab, TASKS)

    def forward(self, states: Tensor) -> Values:
        """The head's logits, by name."""
        raise NotImplementedError

    def logits(self, values: Values) -> Values:
        """`forward` on the values that this head reads."""
        return self(*(values[name] for name in (self.reads, *self.also_reads)))

    def loss(self, values: Values, targets: Mapping[str, Target]) -> Tensor:
        """The loss summed over the batch. Logits that only it needs are added to `values`."""
        raise NotImplementedError

    def rows(self) -> Iterator[tuple[str, str]]:
        """Prefixes of the weights whose rows stand for a namespace's entries."""
        yield from ()


def tagger(input_dim: int, hidden_dim: int, outputs: int) -> nn.Sequential:
    """A classifier with one hidden layer."""
    return nn.Sequential(
        nn.Linear(input_dim, hidden_dim), nn.GELU(), nn.Linear(hidden_dim, outputs)
    )


def cross_entropy(log_probabilities: Tensor, target: Target) -> Tensor:
    """The summed loss of the target's entries, each weighed by its probability."""
    return -(log_probabilities[target.at.unbind(1)] * target.probability).sum()


def binary_cross_entropy(logits: Tensor, target: Target) -> Tensor:
    """The summed loss of the logits that the target has entries for."""
    chosen = logits[target.at.unbind(1)]
    return functional.binary_cross_entropy_with_logits(chosen, target.probability, reduction="sum")
