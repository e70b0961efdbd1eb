"""Starting from the weights of an archive, with new labels and tags."""

import logging
from collections.abc import Iterator

import torch
from allennlp.common import FromParams
from allennlp.models import Model
from allennlp.modules import Embedding

from csdg_allennlp.errors import InputError
from csdg_allennlp.plugin.archives import open_archive
from csdg_allennlp.plugin.assets import local_path
from csdg_allennlp.plugin.dataset_readers.fields import LABELS

logger = logging.getLogger(__name__)


class WarmStart(FromParams):
    """Copies weights by name, and the rows of labels and tags by their spelling.

    It is the model's `initializer`, a key that AllenNLP drops when it loads an archive. So the
    new archive does not need the old one.
    """

    def __init__(self, archive: str) -> None:
        self._archive = archive

    @torch.no_grad()
    def __call__(self, model: Model) -> None:
        source, _ = open_archive(local_path(self._archive))
        old_weights, namespaces = dict(source.named_parameters()), dict(row_namespaces(model))
        fresh = []
        for name, new in model.named_parameters():
            old = old_weights.get(name)
            namespace = next((n for prefix, n in namespaces.items() if name.startswith(prefix)), "")
            if old is not None and name.startswith("encoder.") and old.shape[:-1] == new.shape[:-1]:
                # Knowledge is the last of the encoder's inputs, and either side may lack it.
                width = min(old.size(-1), new.size(-1))
                new[..., :width] = old[..., :width]
            elif old is None or old.shape[1:] != new.shape[1:]:
                fresh.append(name)
            elif namespace:
                old_ids, new_ids = (
                    one.vocab.get_token_to_index_vocabulary(namespace) for one in (source, model)
                )
                shared = [token for token in new_ids if token in old_ids]
                rows = old.view(len(old_ids), -1)[[old_ids[token] for token in shared]]
                new.view(len(new_ids), -1)[[new_ids[token] for token in shared]] = rows
            elif old.shape == new.shape:
                new.copy_(old)
            else:
                fresh.append(name)
        if 2 * len(fresh) > len(list(model.parameters())):
            cause = "most of its weights do not fit this model; use the config it was trained with"
            raise InputError(cause, self._archive)
        if fresh:
            logger.warning("not copied from %s: %s", self._archive, ", ".join(fresh))


def row_namespaces(model: Model) -> Iterator[tuple[str, str]]:
    """Prefixes of the weights whose rows stand for a vocabulary's entries."""
    yield "label_scorer.output.", LABELS
    for name in getattr(model, "features", ()):
        yield f"features.{name}.embedding.", name
        yield f"features.{name}.tagger.2.", name
    for name, module in model.named_modules():
        if isinstance(module, Embedding) and module._vocab_namespace:
            yield f"{name}.weight", module._vocab_namespace
