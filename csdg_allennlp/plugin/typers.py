"""Trained entity typers as the `Typer` that annotation uses."""

from dataclasses import dataclass

import numpy as np
from allennlp.data import DatasetReader
from allennlp.models import Model

from csdg_allennlp.errors import InputError
from csdg_allennlp.knowledge.knn import Typer
from csdg_allennlp.plugin.backend import TorchNetwork
from csdg_allennlp.plugin.dataset_readers.typed_entities import TypedEntitiesReader
from csdg_allennlp.plugin.models.entity_typer import EntityTyper


@dataclass
class TorchEmbedding:
    """A typer's encoder, as a function from arrays of pieces to vectors."""

    model: EntityTyper

    def __call__(self, ids: np.ndarray, mask: np.ndarray) -> np.ndarray:
        network = TorchNetwork(self.model)
        return network.call(self.model.embed, piece_ids=ids, piece_mask=mask)["vectors"]


def typer_for(model: Model, reader: DatasetReader) -> Typer:
    """The typer of an archive's model and reader."""
    if not isinstance(model, EntityTyper) or not isinstance(reader, TypedEntitiesReader):
        raise InputError("the archive holds no entity_typer")
    return Typer(reader.tokenizer, TorchEmbedding(model), model.templates)
