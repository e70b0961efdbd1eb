"""The semantic dependency graph parser."""

from collections.abc import Sequence
from typing import Any, Optional

import numpy as np
import torch
from allennlp.common import Lazy
from allennlp.common.checks import ConfigurationError
from allennlp.data import TextFieldTensors, Vocabulary
from allennlp.models import Model
from allennlp.modules import Seq2SeqEncoder, TextFieldEmbedder, TokenEmbedder
from torch import Tensor, nn

from csdg_allennlp.graphs.decoding import Decoder
from csdg_allennlp.graphs.scoring import Counts, graph_counts, graph_metrics
from csdg_allennlp.graphs.sentence import Sentence
from csdg_allennlp.pipeline.arcs import attach_graphs
from csdg_allennlp.pipeline.spec import FIRST_TAG, ModelSpec, TagSet
from csdg_allennlp.plugin.models.base import ParserModel, word_mask
from csdg_allennlp.plugin.modules.losses import arc_loss, label_loss, segmentation_loss
from csdg_allennlp.plugin.modules.packed_linear import pack_linear_layers
from csdg_allennlp.plugin.modules.rooted_encoder import RootedEncoder
from csdg_allennlp.plugin.modules.scorers import ArcScorer, LabelScorer
from csdg_allennlp.plugin.modules.tag_feature import TagFeature, tagger, tagging_loss
from csdg_allennlp.plugin.modules.transformer import SubwordEmbedder, piece_offsets
from csdg_allennlp.plugin.training.warm_start import WarmStart


@Model.register("csdg_parser")
class CsdgParser(ParserModel):
    """Its options are listed in docs/training.md. `encode`, `score_arcs` and `score_labels` are
    the stages of `pipeline.spec.Network`."""

    default_predictor = "csdg_parser"

    def __init__(
        self,
        vocab: Vocabulary,
        text_field_embedder: TextFieldEmbedder,
        encoder: Lazy[Seq2SeqEncoder],
        arc_scorer: Lazy[ArcScorer],
        label_scorer: Lazy[LabelScorer],
        projection_dim: int = 0,
        pos_dim: int = 0,
        knowledge_dim: int = 0,
        tagger_dim: int = 0,
        dropout: float = 0.0,
        edge_loss_weight: float = 1.0,
        head_loss_weight: float = 0.0,
        label_smoothing: float = 0.0,
        decoder: str = "dag",
        threshold: float = 0.5,
        initializer: Optional[WarmStart] = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(vocab, **kwargs)
        self.embedder = text_field_embedder
        if tagger_dim and self.subwords is None:
            raise ConfigurationError("tagger_dim needs pretrained_transformer_last_subword alone")
        width = text_field_embedder.get_output_dim()
        self.projection = nn.Linear(width, projection_dim) if projection_dim else nn.Identity()
        self.segmenter = tagger(width, tagger_dim, 1) if tagger_dim else None
        self.features = nn.ModuleDict()
        tag_sets, input_dim = {}, projection_dim or width
        for name, dim in (("pos", pos_dim), ("knowledge", knowledge_dim)):
            tags = self.tags(name)
            # A model that tags for itself goes without a feature that its data does not have.
            if dim and (len(tags) > FIRST_TAG or not tagger_dim):
                tag_sets[name] = TagSet(name, tags, predicted=bool(tagger_dim))
                self.features[name] = TagFeature(tag_sets[name], dim, width, tagger_dim)
                input_dim += dim
        self.encoder = RootedEncoder(encoder, input_dim, dropout)
        sizes = {"input_dim": self.encoder.output_dim}
        self.arc_scorer = arc_scorer.construct(**sizes)
        self.label_scorer = label_scorer.construct(**sizes, labels=len(self.labels))
        self._loss_weights = edge_loss_weight, head_loss_weight
        self._label_smoothing = label_smoothing
        self.spec = ModelSpec(
            self.labels,
            self.root_label,
            Decoder(decoder, threshold),
            tag_sets,
            segments=bool(tagger_dim),
            window=self.subwords.window if self.subwords else 0,
        )
        pack_linear_layers(self)
        if initializer:
            initializer(self)

    @property
    def subwords(self) -> SubwordEmbedder | None:
        """The transformer, where it is the only token embedder."""
        embedders = [one for one in self.embedder.children() if isinstance(one, TokenEmbedder)]
        is_alone = len(embedders) == 1 and isinstance(embedders[0], SubwordEmbedder)
        return embedders[0] if is_alone else None

    def encode(self, piece_ids: Tensor, piece_mask: Tensor) -> tuple[Tensor, Tensor]:
        assert self.subwords
        states = self.subwords.encode(piece_ids, piece_mask)[:, 1:-1]
        return states, self.segmenter(states)[..., 0] if self.segmenter else piece_mask.float()

    def score_arcs(
        self, states: Tensor, offsets: Tensor, pos: Tensor, knowledge: Tensor
    ) -> tuple[Tensor, ...]:
        assert self.subwords
        tags = {"pos": pos, "knowledge": knowledge}
        encoded, used, _ = self._encode_words(
            self.subwords.pool(states, offsets), offsets[..., 1] > 0, tags
        )
        return self.arc_scorer(encoded), *used.values(), *self.label_scorer.project(encoded)

    def score_labels(self, dependents: Tensor, heads: Tensor) -> tuple[Tensor]:
        return (self.label_scorer(dependents, heads),)

    def _encode_words(
        self, words: Tensor, mask: Tensor, tags: dict[str, Tensor]
    ) -> tuple[Tensor, dict[str, Tensor], dict[str, Tensor]]:
        """States with the root first, the tags that were used, and the taggers' logits."""
        parts, used, logits = [self.projection(words)], dict(tags), {}
        for name, feature in self.features.items():
            vectors, used[name], tag_logits = feature(words, tags[name])
            parts.append(vectors)
            if tag_logits is not None:
                logits[name] = tag_logits
        return self.encoder(torch.cat(parts, -1), mask), used, logits

    def _encode_fields(self, tokens: TextFieldTensors, **tags: Tensor) -> tuple[Tensor, Tensor]:
        """States with the root first, and the loss of segmenting and tagging."""
        loss = torch.zeros((), device=self.device)
        if self.segmenter and self.subwords:
            (pieces,) = tokens.values()
            states = self.subwords.piece_states(pieces["piece_ids"], pieces["piece_ends"])
            offsets = piece_offsets(pieces["piece_ends"])
            words = self.subwords.pool(states, offsets)
            loss = segmentation_loss(self.segmenter(states)[..., 0].float(), offsets)
        else:
            words = self.embedder(tokens)
        encoded, _, logits = self._encode_words(words, word_mask(tokens), tags)
        return encoded, loss + sum(tagging_loss(logits[name], tags[name]) for name in logits)

    def scores(self, **inputs: Any) -> tuple[Tensor, Tensor, Tensor]:
        encoded, _ = self._encode_fields(**inputs)
        return self.arc_scorer(encoded), *self.label_scorer.project(encoded)

    def _step(self, gold: Tensor | None, to_parse: Sequence[Sentence], **inputs: Any) -> Tensor:
        encoded, loss = self._encode_fields(**inputs)
        logits = self.arc_scorer(encoded)
        as_dependent, as_head = self.label_scorer.project(encoded)

        def label_logits(rows: Any, dependents: Any, heads: Any) -> Tensor:
            return self.label_scorer(as_dependent[rows, dependents], as_head[rows, heads])

        # Most chosen arcs are gold arcs, whose labels the loss has scored already.
        known: dict[tuple[int, ...], np.ndarray] = {}

        def label_array(*arcs: np.ndarray) -> np.ndarray:
            wanted = list(zip(*(column.tolist() for column in arcs), strict=True))
            if new := [arc for arc in wanted if arc not in known]:
                scored = label_logits(*np.array(new).T).detach().cpu().numpy()
                known.update(zip(new, scored, strict=True))
            return np.stack([known[arc] for arc in wanted])

        if gold is not None:
            *arcs, labels = gold.unbind(1)
            on_gold = label_logits(*arcs)
            loss = loss + arc_loss(logits, arcs, word_mask(inputs["tokens"]), *self._loss_weights)
            loss = loss + label_loss(on_gold, labels, self._label_smoothing)
            if to_parse:
                rows = map(tuple, gold[:, :3].tolist())
                known.update(zip(rows, on_gold.detach().cpu().numpy(), strict=True))
        if to_parse:
            attach_graphs(to_parse, logits.detach().cpu().numpy(), label_array, self.spec)
        return loss

    def check(self, sentence: Sentence) -> None:
        for feature in self.spec.features.values():
            feature.check(sentence)

    def _count(self, gold: Sentence, predicted: Sentence) -> Counts:
        return graph_counts(gold, predicted)

    def _metrics(self, counts: Counts) -> dict[str, float]:
        return graph_metrics(counts)
