"""A transformer whose pieces are pooled into words."""

import os
from functools import reduce
from typing import Any

import torch
from allennlp.common.checks import ConfigurationError
from allennlp.modules import TokenEmbedder
from torch import Tensor
from torch.nn import functional
from transformers import AutoConfig, AutoModel, PreTrainedModel
from transformers.modeling_utils import no_init_weights

from csdg_allennlp.errors import InputError
from csdg_allennlp.plugin.assets import is_unpacked_archive, transformer_description
from csdg_allennlp.plugin.modules.piece_pairs import PiecePairs
from csdg_allennlp.text.pieces import through_windows

_POOLINGS = ("last", "first", "mean")


@TokenEmbedder.register("pretrained_transformer_last_subword")
class SubwordEmbedder(TokenEmbedder):
    """Goes with the `word_pieces` indexer.

    `weights` is `pretrained`, `random`, or `embeddings`: random layers over the pretrained
    embeddings, reduced to their principal components. `architecture` overrides entries of the
    transformer's config. `piece_dropout` hides pieces in training. `mixed_layers` averages
    that many top layers with learned weights. `pair_buckets` adds that many embeddings of
    neighbouring pieces to the input.
    """

    def __init__(
        self,
        model_name: str,
        pooling: str = "last",
        max_length: int = 512,
        weights: str = "pretrained",
        architecture: dict[str, Any] | None = None,
        piece_dropout: float = 0.0,
        mixed_layers: int = 1,
        train_embeddings: bool = True,
        pair_buckets: int = 0,
        serialization_dir: str | None = None,
    ) -> None:
        super().__init__()
        if pooling not in _POOLINGS or weights not in ("pretrained", "embeddings", "random"):
            raise ConfigurationError(f"unknown pooling {pooling!r} or weights {weights!r}")
        self.description = description = transformer_description(model_name, serialization_dir)
        config = AutoConfig.for_model(**description["config"] | dict(architecture or {}))
        if is_unpacked_archive(serialization_dir):
            with no_init_weights():
                self.transformer = AutoModel.from_config(config, trust_remote_code=False)
        elif os.path.isfile(model_name):
            # An archive or a bundle. Its weights come through the parser's `initializer`.
            if weights != "random":
                raise InputError("needs weights: 'random', and an initializer", model_name)
            self.transformer = AutoModel.from_config(config, trust_remote_code=False)
        elif weights == "pretrained":
            self.transformer = AutoModel.from_pretrained(model_name, config=config).train()
        else:
            self.transformer = AutoModel.from_config(config, trust_remote_code=False)
            if weights == "embeddings":
                _copy_reduced_embeddings(AutoModel.from_pretrained(model_name), self.transformer)
        self.transformer.pooler = None  # unused weights would stall distributed training
        self.transformer.get_input_embeddings().requires_grad_(train_embeddings)
        width = self.transformer.get_input_embeddings().embedding_dim
        self.pairs = PiecePairs(pair_buckets, width) if pair_buckets else None
        self.window = min(max_length, config.max_position_embeddings) - 2
        self._pooling, self._piece_dropout = pooling, piece_dropout
        self._start_id, self._end_id = description["start_id"], description["end_id"]
        self._unknown_id = description["unknown_id"]
        mixed_layers = min(mixed_layers, config.num_hidden_layers)
        self.layer_mix = torch.nn.Parameter(torch.zeros(mixed_layers)) if mixed_layers > 1 else None

    def get_output_dim(self) -> int:
        return self.transformer.config.hidden_size

    def forward(self, piece_ids: Tensor, piece_ends: Tensor, mask: Tensor) -> Tensor:
        def encode(ids: Tensor, piece_mask: Tensor) -> dict[str, Tensor]:
            return {"states": self.encode(ids, piece_mask)[:, 1:-1]}

        piece_mask = piece_mask_of(piece_ids, piece_ends)
        states = through_windows(encode, piece_ids, piece_mask, self.window)["states"]
        return self.pool(states, piece_offsets(piece_ends))

    def encode(self, piece_ids: Tensor, piece_mask: Tensor) -> Tensor:
        """The states of one window, with the special pieces: (batch, 1 + pieces + 1, width)."""
        if self.training and self._piece_dropout:
            hidden = torch.rand(piece_ids.shape, device=piece_ids.device) < self._piece_dropout
            piece_ids = piece_ids.masked_fill(hidden, self._unknown_id)
        inside = functional.pad(piece_mask.long(), (1, 1), value=0)
        attended = functional.pad(piece_mask.long(), (2, 0), value=1)
        ids = functional.pad(piece_ids * piece_mask, (1, 0), value=self._start_id)
        ids = functional.pad(ids, (0, 1))
        is_end = (attended - inside) * (attended.cumsum(1) > 1)
        ids = ids + is_end * self._end_id
        inputs = {"input_ids": ids}
        if self.pairs:
            vectors = self.transformer.get_input_embeddings()(ids) + self.pairs(ids)
            inputs = {"inputs_embeds": vectors}
        output = self.transformer(
            **inputs, attention_mask=attended, output_hidden_states=self.layer_mix is not None
        )
        if self.layer_mix is None:
            return output.last_hidden_state
        layers = output.hidden_states[-len(self.layer_mix) :]
        weights = self.layer_mix.softmax(0)
        return reduce(torch.add, (weights[index] * layer for index, layer in enumerate(layers)))

    def pool(self, states: Tensor, offsets: Tensor) -> Tensor:
        """Piece states and (batch, words, 2) half-open offsets to (batch, words, width)."""
        starts, ends = offsets[..., :1], offsets[..., 1:]
        if self._pooling == "mean":
            positions = torch.arange(states.size(1), device=states.device)
            members = ((positions >= starts) & (positions < ends)).to(states.dtype)
            return (members / (ends - starts).clamp(min=1)) @ states
        chosen = starts if self._pooling == "first" else (ends - 1).clamp(min=0)
        return select_rows(states, chosen.squeeze(-1))


def select_rows(states: Tensor, positions: Tensor) -> Tensor:
    """`states[b, positions[b, i]]`, as a lookup of whole rows, which ONNX Runtime does fastest."""
    firsts = torch.arange(states.size(0), device=states.device)[:, None] * states.size(1)
    return functional.embedding(positions + firsts, states.flatten(0, 1))


def piece_mask_of(piece_ids: Tensor, piece_ends: Tensor) -> Tensor:
    """Which pieces are no padding, from where each word's pieces end."""
    positions = torch.arange(piece_ids.size(1), device=piece_ids.device)
    return positions < piece_ends.amax(1, keepdim=True)


def piece_offsets(piece_ends: Tensor) -> Tensor:
    """Each word's first piece and the one after its last: (batch, words, 2)."""
    starts = functional.pad(piece_ends[:, :-1], (1, 0)) * (piece_ends > 0)
    return torch.stack([starts, piece_ends], -1)


@torch.no_grad()
def _copy_reduced_embeddings(source: PreTrainedModel, target: PreTrainedModel) -> None:
    pretrained, own = (model.get_input_embeddings().weight for model in (source, target))
    if own.size(1) > pretrained.size(1):
        raise ConfigurationError("weights 'embeddings' cannot widen the pretrained embeddings")
    centred = pretrained - pretrained.mean(0)
    components = torch.linalg.eigh(centred.T @ centred).eigenvectors[:, -own.size(1) :]
    # A random rotation spreads the variance evenly, as layer norm and int8 storage like it.
    rotation = torch.nn.init.orthogonal_(torch.empty(own.size(1), own.size(1)))
    own.copy_(centred @ components @ rotation)
