"""What both parsers add to their network: weighted losses, and metrics of what it predicts."""

from collections.abc import Mapping
from typing import Any

import torch
from allennlp.common.util import is_distributed
from allennlp.data import TextFieldTensors
from torch import Tensor

from csdg_allennlp.doc.sentence import Sentence
from csdg_allennlp.errors import InputError
from csdg_allennlp.pipeline.checks import InputCheck
from csdg_allennlp.pipeline.spec import ModelSpec, Values
from csdg_allennlp.pipeline.stages import Stages
from csdg_allennlp.pipeline.steps import Steps
from csdg_allennlp.plugin.backend import Replay, TorchNetwork, to_arrays
from csdg_allennlp.plugin.heads.base import Example, Target
from csdg_allennlp.plugin.models.base import BaseModel
from csdg_allennlp.plugin.modules.packed_linear import pack_linear_layers
from csdg_allennlp.plugin.network import ParserNetwork, word_mask
from csdg_allennlp.scoring.metrics import Counts
from csdg_allennlp.text.batching import pad

Targets = Mapping[str, Mapping[str, Target]]  # by head, then by kind


class ParserModel(BaseModel):
    """An AllenNLP model around a `ParserNetwork`."""

    network: ParserNetwork

    def _adopt(self, network: ParserNetwork, spec: ModelSpec) -> None:
        """The network's parts become the model's own children, so that weights bear the short
        names that configs match in `parameter_groups`."""
        for name, part in network.named_children():
            self.add_module(name, part)
        object.__setattr__(self, "network", network)
        self.spec = spec
        self._checks = {training: InputCheck(spec, annotates=False) for training in (True, False)}
        pack_linear_layers(self)

    def forward(
        self,
        tokens: TextFieldTensors,
        sentences: list[Sentence],
        examples: list[Example],
        targets: Targets,
        treebank: Tensor | None = None,
        filler: bool = False,
    ) -> dict[str, Any]:
        """Outside training, `predicted` has the parsed sentences.

        `filler` marks a batch repeated to keep distributed workers in step.
        """
        for example in examples:
            self._checks[self.training].count_tags(example.sentence)
        heads = {name: head for name, head in self.network.named_heads().items() if name in targets}
        with_arcs = not self.training or any(head.reads == "encoded" for head in heads.values())
        with self.autocast():
            values = self.logits(tokens, examples, treebank, with_arcs)
            loss = torch.zeros((), device=self.device, requires_grad=True)
            for name, head in heads.items():
                own = values | head.logits(values) if head.convention else values
                loss = loss + head.weight * head.loss(own, targets[name])
        if self.training and is_distributed() and len(heads) < len(self.network.heads):
            # Workers wait for every weight's gradient, also of heads that a batch does not teach.
            loss = loss + 0 * sum(one.flatten()[0] for one in self.parameters())
        output: dict[str, Any] = {"loss": loss / word_mask(tokens).sum()}
        if not self.training:
            output["predicted"], counts = self._validate(sentences, examples, to_arrays(values))
            if not filler:
                self._counts.update(counts)
        return output

    def logits(
        self,
        tokens: TextFieldTensors,
        examples: list[Example],
        treebank: Tensor | None = None,
        with_arcs: bool = True,
    ) -> Values:
        """Every stage's values for a batch, given the tags of its examples."""
        width, given = word_mask(tokens).size(1), {}
        for name in self.network.features:
            ids = pad([self.spec.features[name].ids(one.sentence) for one in examples], width)
            given[name] = torch.from_numpy(ids).to(self.device)
        return self.network(tokens, given, treebank, with_arcs)

    def _validate(
        self, sentences: list[Sentence], examples: list[Example], values: Values
    ) -> tuple[list[Sentence], Counts]:
        """Predict as the pipeline does, from the given words and again from the raw text."""
        tokenizer = examples[0].tokenizer if self.network.subwords else None
        network = Replay(TorchNetwork(self), values)
        steps = Steps([Stages(self.spec, network, tokenizer, examples[0].annotator)])
        given = raw = [sentence.copy() for sentence in sentences]
        if tokenizer is None:
            steps.analyse_words(given, values)
        else:
            steps.analyse([steps.prepare(sentence) for sentence in given])
            if self.spec.segments and any(sentence.words for sentence in sentences):
                raw = [Sentence(sentence.text) for sentence in sentences]
                steps.analyse([steps.prepare(sentence) for sentence in raw])
        counts = Counts(read=len(examples))
        for example, *predicted in zip(examples, given, raw, strict=True):
            counts.update(self._count(example, *predicted))
            if head := self.network.arc_head:
                labels = [label for *_, label in head.gold_arcs(example.sentence.words)]
                self._checks[False].count_labels(labels)
        return given, counts

    def _count(self, gold: Example, given: Sentence, raw: Sentence) -> Counts:
        raise NotImplementedError

    def get_metrics(self, reset: bool = False) -> dict[str, float]:
        has_read = bool(self._counts)
        metrics = super().get_metrics(reset)
        if reset and has_read and not self.training:
            self._checks[False].check_corpus()
            if not metrics:
                raise InputError("the sentences have no gold arcs, nor anything else to score")
        return metrics
