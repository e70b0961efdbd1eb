"""The parsers' one network: from tensors to named logits, in the pipeline's stages."""

from collections.abc import Mapping

import torch
from allennlp.data import TextFieldTensors
from allennlp.modules import TextFieldEmbedder, TokenEmbedder
from allennlp.nn.util import get_text_field_mask
from torch import Tensor, nn

from csdg_allennlp.pipeline.spec import STAGES, UNKNOWN, Values
from csdg_allennlp.plugin.heads.arcs import ArcHead
from csdg_allennlp.plugin.heads.base import Head
from csdg_allennlp.plugin.modules.rooted_encoder import RootedEncoder
from csdg_allennlp.plugin.modules.tag_feature import TagFeature
from csdg_allennlp.plugin.modules.transformer import SubwordEmbedder, piece_mask_of, piece_offsets
from csdg_allennlp.text.pieces import through_windows


def lone_transformer(embedder: TextFieldEmbedder) -> SubwordEmbedder | None:
    """The embedder's transformer, if it has that and nothing else."""
    own = [one for one in embedder.children() if isinstance(one, TokenEmbedder)]
    return own[0] if len(own) == 1 and isinstance(own[0], SubwordEmbedder) else None


def word_mask(tokens: TextFieldTensors) -> Tensor:
    """AllenNLP's own function refuses a field where two indexers give a mask."""
    masks = (tensors["mask"] for tensors in tokens.values() if "mask" in tensors)
    return get_text_field_mask(tokens) if (mask := next(masks, None)) is None else mask


class ParserNetwork(nn.Module):
    """Training and plots call it whole; prediction runs its stages, and export traces them.

    With other embedders than a lone transformer, `embed` stands for `encode` and `tag`.
    """

    def __init__(
        self,
        embedder: TextFieldEmbedder,
        heads: Mapping[str, Head],
        encoder: RootedEncoder | None,
        projection: nn.Linear | None = None,
        features: Mapping[str, TagFeature] | None = None,
        treebank: TokenEmbedder | None = None,
    ) -> None:
        super().__init__()
        self.embedder, self.treebank, self.projection = embedder, treebank, projection
        self.features = nn.ModuleDict(features)
        self.encoder = encoder
        self.heads = nn.ModuleDict(heads)

    @property
    def subwords(self) -> SubwordEmbedder | None:
        """The lone transformer, without which `encode` and `tag` cannot run."""
        return None if self.treebank else lone_transformer(self.embedder)

    def named_heads(self) -> dict[str, Head]:
        """All heads by name, those of other conventions too."""
        return {name: head for name, head in self.heads.items() if isinstance(head, Head)}

    def main_heads(self, reads: str) -> list[Head]:
        """The heads of the main convention that read this value, in the order that they run."""
        heads = self.named_heads().values()
        return [head for head in heads if head.reads == reads and not head.convention]

    @property
    def arc_head(self) -> ArcHead | None:
        """The head for graphs or trees, if there is one."""
        return next((one for one in self.main_heads("encoded") if isinstance(one, ArcHead)), None)

    def input_columns(self) -> dict[str, slice]:
        """Where each part lies in the encoder's input."""
        words = self.projection.out_features if self.projection else self.embedder.get_output_dim()
        widths = {"words": words, "treebank": self.treebank.output_dim if self.treebank else 0}
        for name, feature in self.features.items():
            widths[name] = feature.get_parameter("embedding.weight").size(1)
        columns, start = {}, 0
        for name, width in widths.items():
            columns[name], start = slice(start, start + width), start + width
        return columns

    def _with_heads(self, name: str, states: Tensor, **earlier: Tensor) -> Values:
        values = {name: states}
        for head in self.main_heads(name):
            values |= head.logits(earlier | values)
        return values

    def encode(self, piece_ids: Tensor, piece_mask: Tensor) -> Values:
        """The first stage: the states of pieces, and the logits of words and names."""
        assert self.subwords
        return self._with_heads("states", self.subwords.encode(piece_ids, piece_mask)[:, 1:-1])

    def tag(self, states: Tensor, offsets: Tensor) -> Values:
        """The second stage: the states of words, and the logits of their tags."""
        assert self.subwords
        return self._with_heads("word_states", self.subwords.pool(states, offsets))

    def embed(self, tokens: TextFieldTensors, treebank: Tensor | None = None) -> Values:
        """The states of words from any embedders, and the logits of their tags."""
        words = self.embedder(tokens)
        if self.treebank and treebank is not None:
            vectors = self.treebank(treebank.clamp(min=UNKNOWN))
            words = torch.cat([words, vectors.expand(-1, words.size(1), -1)], -1)
        return self._with_heads("word_states", words)

    def score_arcs(self, word_states: Tensor, word_mask: Tensor, **ids: Tensor) -> Values:
        """The third stage: the logits of arcs and events. `ids` has each feature's tags."""
        assert self.encoder
        parts = [self.projection(word_states) if self.projection else word_states]
        parts += [feature(ids[f"{name}_ids"]) for name, feature in self.features.items()]
        encoded = self.encoder(torch.cat(parts, -1), word_mask)
        return self._with_heads("encoded", encoded, word_states=word_states)

    def score_labels(self, dependents: Tensor, heads: Tensor) -> Values:
        """The last stage: the label logits of pairs of vectors."""
        assert self.arc_head
        return {"labels": self.arc_head.label_scorer(dependents, heads)}

    def run(self, stage: str, values: Mapping[str, Tensor]) -> Values:
        """Run the stage of this name on those of the values that it takes."""
        return getattr(self, stage)(**{key: values[key] for key in STAGES[stage] if key in values})

    def forward(
        self,
        tokens: TextFieldTensors,
        given: Mapping[str, Tensor],
        treebank: Tensor | None = None,
        with_arcs: bool = True,
    ) -> Values:
        """Every stage's inputs and outputs, but for labels. `given` has each feature's ids."""
        values: Values = {"word_mask": word_mask(tokens)}
        if self.subwords:
            (pieces,) = tokens.values()
            ids, ends = pieces["piece_ids"], pieces["piece_ends"]
            mask = piece_mask_of(ids, ends)
            values |= {"piece_ids": ids, "piece_mask": mask, "offsets": piece_offsets(ends)}
            values |= through_windows(self.encode, ids, mask, self.subwords.window)
            values |= self.run("tag", values)
        else:
            values |= self.embed(tokens, treebank)
        if with_arcs and self.encoder:
            for name, feature in self.features.items():
                assert isinstance(feature, TagFeature)
                values[f"{name}_ids"] = feature.choose(given[name], values.get(name))
            values |= self.run("score_arcs", values)
        return values
