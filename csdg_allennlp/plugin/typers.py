"""Trained entity typers as the `Typer` that annotation uses."""

from dataclasses import dataclass

import numpy as np
import torch
from allennlp.data import DatasetReader
from allennlp.models import Model

from csdg_allennlp.errors import InputError
from csdg_allennlp.knowledge.knn import Typer
from csdg_allennlp.plugin.dataset_readers.typed_entities import TypedEntitiesReader
from csdg_allennlp.plugin.models.entity_typer import EntityTyper


@dataclass
class TorchEmbedding:
    model: EntityTyper

    def __call__(self, ids: np.ndarray, mask: np.ndarray) -> np.ndarray:
        tensors = [torch.from_numpy(array).to(self.model.device) for array in (ids, mask)]
        with torch.no_grad(), self.model.autocast():
            return self.model.embed(*tensors)[0].float().cpu().numpy()


def typer_for(model: Model, reader: DatasetReader) -> Typer:
    if not isinstance(model, EntityTyper) or not isinstance(reader, TypedEntitiesReader):
        raise InputError("the archive holds no entity_typer")
    return Typer(reader.tokenizer, TorchEmbedding(model), model.templates)
