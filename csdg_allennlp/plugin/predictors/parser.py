"""The predictor of both parsers."""

from typing import Any

from allennlp.common.util import JsonDict
from allennlp.data import DatasetReader, Instance
from allennlp.models import Model
from allennlp.predictors import Predictor

from csdg_allennlp.doc.sentence import Document, Sentence
from csdg_allennlp.errors import InputError
from csdg_allennlp.knowledge.dictionary import UserDictionary
from csdg_allennlp.pipeline.batch import Settings
from csdg_allennlp.pipeline.parser import Parser
from csdg_allennlp.plugin.engines import engine_for
from csdg_allennlp.plugin.predictors.base import RecordPredictor


@Predictor.register("bist_parser")
@Predictor.register("csdg_parser")
class ParserPredictor(RecordPredictor):
    """`dictionary` lists words, or names a file of words, that raw text is not split inside."""

    def __init__(
        self,
        model: Model,
        dataset_reader: DatasetReader,
        frozen: bool = True,
        dictionary: str | list[str] | None = None,
    ) -> None:
        super().__init__(model, dataset_reader, frozen)
        settings = Settings(UserDictionary.of(dictionary or ()))
        self.parser = Parser(engine_for(model, dataset_reader, settings))

    def _predict_records(self, records: list[Any]) -> list[JsonDict | InputError]:
        items = [record if isinstance(record, dict) else {} for record in records]
        results = self.parser.try_pipe(items)
        return [one if isinstance(one, InputError) else _record(one) for one in results]

    def predict_batch_instance(self, instances: list[Instance]) -> list[JsonDict]:
        sentences = [instance["sentences"].metadata for instance in instances]
        return [_record(document) for document in self.parser.pipe(sentences)]


def _record(document: Document) -> JsonDict:
    """One JSON sentence, or a list of them for text that was too long to be one."""
    if len(document) > 1:
        return document.to_json()
    return (document[0] if document else Sentence(document.text)).to_json()
