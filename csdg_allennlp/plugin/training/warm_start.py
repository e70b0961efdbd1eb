"""Starting from the weights of an archive or a bundle, with new labels and tags."""

import logging
import re
from collections.abc import Iterator
from functools import cached_property

import torch
from allennlp.common import FromParams
from allennlp.data import Vocabulary
from allennlp.models import Model
from allennlp.modules import Embedding
from torch import Tensor

from csdg_allennlp.errors import InputError
from csdg_allennlp.plugin.archives import open_model
from csdg_allennlp.plugin.assets import local_path
from csdg_allennlp.plugin.heads.base import Head

logger = logging.getLogger(__name__)

_LAYER_NUMBER = re.compile(r"(?<=transformer\.encoder\.layer\.)[0-9]+")


class WarmStart(FromParams):
    """Copies weights by name, and the rows of labels and tags by their spelling.

    `temperature` divides the logits. A model that is sure of itself otherwise meets another
    corpus's conventions with gradients that undo what it knows.

    `layers` says which of the source's transformer layers a model with fewer takes, in order.

    It is the model's `initializer`, a key that AllenNLP drops when it loads an archive. So the
    new archive does not need the old one.
    """

    def __init__(
        self,
        archive: str,
        keep_vocabulary: bool = False,
        temperature: float = 1.0,
        layers: list[int] | None = None,
    ) -> None:
        self._path, self._keep_vocabulary = archive, keep_vocabulary
        self._temperature, self._layers = temperature, layers or []

    @cached_property
    def _source(self) -> Model:
        return open_model(local_path(self._path))

    def extend(self, vocab: Vocabulary) -> None:
        """Keep the labels, tags and tasks that the new data lacks."""
        if self._keep_vocabulary:
            vocab.extend_from_vocab(self._source.vocab)

    def _source_layer(self, number: re.Match[str]) -> str:
        own = int(number[0])
        return str(self._layers[own]) if own < len(self._layers) else number[0]

    @torch.no_grad()
    def __call__(self, model: Model) -> None:
        source = self._source
        del self._source
        old_weights, namespaces = dict(source.named_parameters()), dict(row_namespaces(model))
        columns = [one.network.input_columns() for one in (source, model) if hasattr(one, "heads")]
        fresh, softened = [], tuple(_softened_prefixes(model))
        for name, new in model.named_parameters():
            old = old_weights.get(_LAYER_NUMBER.sub(self._source_layer, name))
            namespace = next((n for prefix, n in namespaces.items() if name.startswith(prefix)), "")
            if old is None:
                is_copied = False
            elif namespace:
                is_copied = _copy_rows(old, new, source.vocab, model.vocab, namespace)
            elif name.startswith("encoder.") and columns[0] != columns[1]:
                is_copied = ".attention." not in name and _copy_columns(old, new, *columns)
            else:
                is_copied = _copy(old, new)
            if not is_copied:
                fresh.append(name)
            elif name.startswith(softened):
                new /= self._temperature
        if 2 * len(fresh) > len(list(model.parameters())):
            cause = "most of its weights do not fit this model; use the config it was trained with"
            raise InputError(cause, self._path)
        if fresh:
            logger.warning("not copied from %s: %s", self._path, ", ".join(fresh))


def _softened_prefixes(model: Model) -> Iterator[str]:
    for name, module in model.named_modules():
        if isinstance(module, Head):
            yield from (f"{name}.{prefix}" for prefix in module.softened)


def _copy(old: Tensor, new: Tensor) -> bool:
    if old.shape == new.shape:
        new.copy_(old)
    return old.shape == new.shape


def _copy_rows(old: Tensor, new: Tensor, before: Vocabulary, after: Vocabulary, name: str) -> bool:
    if old.shape[1:] != new.shape[1:]:
        return False
    old_ids, new_ids = (vocab.get_token_to_index_vocabulary(name) for vocab in (before, after))
    shared = [token for token in new_ids if token in old_ids]
    rows = old.view(len(old_ids), -1)[[old_ids[token] for token in shared]]
    new.view(len(new_ids), -1)[[new_ids[token] for token in shared]] = rows
    return True


def _copy_columns(
    old: Tensor, new: Tensor, before: dict[str, slice], after: dict[str, slice]
) -> bool:
    """Where the encoder's input has other features, each keeps its own columns.

    Those of a new feature start at zero, so that it changes nothing at first.
    """
    widths = [max(part.stop for part in columns.values()) for columns in (before, after)]
    if old.shape[:-1] != new.shape[:-1] or [old.size(-1), new.size(-1)] != widths or old.dim() < 2:
        return _copy(old, new)
    new.zero_()
    for name in before.keys() & after.keys():
        _copy(old[..., before[name]], new[..., after[name]])
    return True


def row_namespaces(model: Model) -> Iterator[tuple[str, str]]:
    """Prefixes of the weights whose rows stand for a vocabulary's entries."""
    for name in getattr(model, "features", ()):
        yield f"features.{name}.embedding.", name
    for name, module in model.named_modules():
        if isinstance(module, Embedding) and module._vocab_namespace:
            yield f"{name}.weight", module._vocab_namespace
        elif isinstance(module, Head):
            yield from ((f"{name}.{prefix}", namespace) for prefix, namespace in module.rows())
