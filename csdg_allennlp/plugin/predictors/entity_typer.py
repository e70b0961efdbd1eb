"""The predictor of the entity typer."""

from typing import Any

from allennlp.common.util import JsonDict
from allennlp.data import DatasetReader, Instance
from allennlp.models import Model
from allennlp.predictors import Predictor

from csdg_allennlp.errors import InputError
from csdg_allennlp.formats.lines import LONE_SURROGATE
from csdg_allennlp.formats.name_lists import MAX_NAME_CHARACTERS
from csdg_allennlp.knowledge.index import name_key
from csdg_allennlp.plugin.predictors.base import RecordPredictor
from csdg_allennlp.plugin.typers import typer_for


@Predictor.register("entity_typer")
class EntityTyperPredictor(RecordPredictor):
    """`{"name": ...}` to `{"name": ..., "type": ...}`."""

    def __init__(self, model: Model, dataset_reader: DatasetReader, frozen: bool = True) -> None:
        super().__init__(model, dataset_reader, frozen)
        self._typer = typer_for(model, dataset_reader)

    def _predict_records(self, records: list[Any]) -> list[JsonDict | InputError]:
        names = [_name(record) for record in records]
        types = iter(self._typer([name_key(name) for name in names if name]))
        error = InputError(f'expected {{"name": ...}} of 1 to {MAX_NAME_CHARACTERS} characters')
        return [{"name": name, "type": next(types)} if name else error for name in names]

    def predict_batch_instance(self, instances: list[Instance]) -> list[JsonDict]:
        return self.predict_batch_json([{"name": one["entities"].metadata[0]} for one in instances])


def _name(record: Any) -> str | None:
    name = record.get("name", record.get("text")) if isinstance(record, dict) else None
    if not isinstance(name, str) or len(name) > MAX_NAME_CHARACTERS or LONE_SURROGATE.search(name):
        return None
    return name if name.strip() else None
