"""The graph-based BIST tree parser (Kiperwasser and Goldberg, 2016)."""

from collections.abc import Sequence
from typing import Any, Optional

import torch
from allennlp.common import Lazy
from allennlp.data import TextFieldTensors, Vocabulary
from allennlp.models import Model
from allennlp.modules import Seq2SeqEncoder, TextFieldEmbedder
from torch import Tensor

from csdg_allennlp.graphs.scoring import Counts, tree_counts, tree_metrics
from csdg_allennlp.graphs.sentence import Arc, Sentence
from csdg_allennlp.graphs.trees import best_trees
from csdg_allennlp.pipeline.arcs import best_labels
from csdg_allennlp.pipeline.spec import FIRST_TAG, UNKNOWN, TagSet
from csdg_allennlp.plugin.models.base import ParserModel, word_mask
from csdg_allennlp.plugin.modules.embeddings import DroppableEmbedding
from csdg_allennlp.plugin.modules.losses import label_margin_loss, tree_hinge_loss
from csdg_allennlp.plugin.modules.packed_linear import pack_linear_layers
from csdg_allennlp.plugin.modules.rooted_encoder import RootedEncoder
from csdg_allennlp.plugin.modules.scorers import ArcScorer, LabelScorer
from csdg_allennlp.plugin.training.warm_start import WarmStart

# So that text of no named treebank has a trained vector too.
_TREEBANK_DROPOUT = 0.2


@Model.register("bist_parser")
class BistParser(ParserModel):
    """Its options are listed in docs/trees.md."""

    default_predictor = "bist_parser"

    def __init__(
        self,
        vocab: Vocabulary,
        text_field_embedder: TextFieldEmbedder,
        encoder: Lazy[Seq2SeqEncoder],
        arc_scorer: Lazy[ArcScorer],
        label_scorer: Lazy[LabelScorer],
        treebank_dim: int = 0,
        dropout: float = 0.0,
        projective: bool = True,
        initializer: Optional[WarmStart] = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(vocab, **kwargs)
        self.embedder, self._projective = text_field_embedder, projective
        self.treebank = None
        if treebank_dim:
            self.treebank = DroppableEmbedding(
                _TREEBANK_DROPOUT,
                vocab=vocab,
                vocab_namespace="treebank",
                embedding_dim=treebank_dim,
            )
        self.encoder = RootedEncoder(
            encoder, self.embedder.get_output_dim() + treebank_dim, dropout
        )
        sizes = {"input_dim": self.encoder.output_dim}
        self.arc_scorer = arc_scorer.construct(**sizes)
        self.label_scorer = label_scorer.construct(**sizes, labels=len(self.labels))
        pos = self.tags("pos")[FIRST_TAG:]
        self._pos = TagSet("pos", pos, predicted=not pos or "_" in pos)
        pack_linear_layers(self)
        if initializer:
            initializer(self)

    def check(self, sentence: Sentence) -> None:
        self._pos.check(sentence)

    def scores(self, **inputs: Any) -> tuple[Tensor, Tensor, Tensor]:
        tokens: TextFieldTensors = inputs["tokens"]
        words = self.embedder(tokens)
        if self.treebank:
            treebank = self.treebank(inputs["treebank"].clamp(min=UNKNOWN))
            words = torch.cat([words, treebank.expand(-1, words.size(1), -1)], -1)
        encoded = self.encoder(words, word_mask(tokens))
        return self.arc_scorer(encoded), *self.label_scorer.project(encoded)

    def _step(self, gold: Tensor | None, to_parse: Sequence[Sentence], **inputs: Any) -> Tensor:
        scores, as_dependent, as_head = self.scores(**inputs)
        lengths = word_mask(inputs["tokens"]).sum(1).tolist()

        def label_scores(rows: Tensor, dependents: Tensor, heads: Tensor) -> Tensor:
            return self.label_scorer(as_dependent[rows, dependents], as_head[rows, heads])

        if to_parse:
            trees = best_trees(scores.detach().cpu().numpy(), lengths, self._projective)
            chosen = [(row, *arc) for row, tree in enumerate(trees) for arc in enumerate(tree, 1)]
            indices = torch.tensor(chosen).T
            logits = label_scores(*indices.to(self.device)).detach().cpu().numpy()
            labels = best_labels(logits, indices[2].numpy(), self.labels.index(self.root_label))
            for (row, dependent, head), index in zip(chosen, labels.tolist(), strict=True):
                word, label = to_parse[row].words[dependent - 1], self.labels[index]
                deps = word.arc_columns[2] if word.arc_columns else "_"
                word.heads, word.arc_columns = [Arc(head, label)], (str(head), label, deps)
        if gold is None:
            return scores.new_zeros(())
        *arcs, gold_labels = gold.unbind(1)
        hinge = tree_hinge_loss(scores, arcs, lengths, self._projective)
        return hinge + label_margin_loss(label_scores(*arcs), gold_labels)

    def _count(self, gold: Sentence, predicted: Sentence) -> Counts:
        return tree_counts(gold, predicted)

    def _metrics(self, counts: Counts) -> dict[str, float]:
        return tree_metrics(counts)
