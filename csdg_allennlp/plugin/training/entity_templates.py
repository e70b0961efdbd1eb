"""Picking the entity typer's templates, k and delta."""

from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from allennlp.training import GradientDescentTrainer, TrainerCallback

from csdg_allennlp.knowledge.knn import Templates, embed_names, outcome_of, tune
from csdg_allennlp.plugin.dataset_readers.typed_entities import TypedEntitiesReader
from csdg_allennlp.plugin.models.entity_typer import EntityTyper
from csdg_allennlp.plugin.typers import TorchEmbedding

# Names tried for each template: enough to fill a class that the MLP often gets wrong.
_CANDIDATES_PER_TEMPLATE = 10


@TrainerCallback.register("entity_templates")
class EntityTemplates(TrainerCallback):
    """Before each validation, takes correctly classified names of `templates_path` as templates,
    and tunes k and delta on `tuning_path`."""

    def __init__(self, serialization_dir: str, templates_path: str, tuning_path: str) -> None:
        super().__init__(serialization_dir)
        self._paths = templates_path, tuning_path

    def on_start(self, trainer: GradientDescentTrainer, **kwargs: Any) -> None:
        self._model: EntityTyper = trainer.model
        reader: TypedEntitiesReader = trainer.data_loader.reader
        self._tokenizer = reader.tokenizer
        candidates, self._tuning = (reader.pairs(path) for path in self._paths)
        most = _CANDIDATES_PER_TEMPLATE * self._model.templates_per_type
        kept = _first_of_each([kind for _, kind in candidates], most)
        self._candidates = [candidates[index] for index in kept]

    def on_batch(self, *args: Any, is_training: bool, **kwargs: Any) -> None:
        if is_training:
            self._model.pending_calibration = self._calibrate

    def _vectors(self, pairs: list[tuple[str, str]]) -> np.ndarray:
        return embed_names(
            [name for name, _ in pairs], self._tokenizer, TorchEmbedding(self._model)
        )

    def _calibrate(self) -> None:
        model, kinds = self._model, [kind for _, kind in self._candidates]
        vectors = self._vectors(self._candidates)
        guesses = model.first_stage(torch.from_numpy(vectors).to(model.device))
        correct = [index for index, kind in enumerate(kinds) if guesses[index] == kind]
        firsts = _first_of_each([kinds[index] for index in correct], model.templates_per_type)
        chosen = [correct[index] for index in firsts]
        outcomes = np.array([outcome_of(kinds[index]) for index in chosen], dtype=np.int64)
        templates = Templates(vectors[chosen], outcomes, k=1, delta=1)
        gold = np.array([outcome_of(kind) for _, kind in self._tuning])
        neighbours = templates.neighbours(self._vectors(self._tuning))
        k, delta = tune(neighbours, gold, model.templates_per_type)
        model.store_templates(replace(templates, k=k, delta=delta))


def _first_of_each(kinds: list[str], most: int) -> list[int]:
    counts: Counter[str] = Counter()
    kept = []
    for index, kind in enumerate(kinds):
        counts[kind] += 1
        if counts[kind] <= most:
            kept.append(index)
    return kept
