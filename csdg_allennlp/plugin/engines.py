"""Trained AllenNLP models as engines of the pipeline."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from allennlp.data import Batch, DatasetReader, Instance
from allennlp.models import Model
from allennlp.nn.util import move_to_device

from csdg_allennlp.doc.sentence import Sentence
from csdg_allennlp.errors import InputError
from csdg_allennlp.knowledge.dictionary import UserDictionary
from csdg_allennlp.pipeline.checks import InputCheck
from csdg_allennlp.pipeline.graph_engine import GraphEngine
from csdg_allennlp.pipeline.parser import Engine
from csdg_allennlp.pipeline.steps import Steps
from csdg_allennlp.plugin.archives import rebuild
from csdg_allennlp.plugin.backend import TorchNetwork, to_arrays
from csdg_allennlp.plugin.dataset_readers.sentence_reader import SentenceReader
from csdg_allennlp.plugin.models.parser import ParserModel
from csdg_allennlp.runtime.bundle import Bundle
from csdg_allennlp.text.batching import length_batches

_CPU_BATCH, _GPU_BATCH = 512, 8192


@dataclass
class InstanceEngine:
    """Parses given words with whatever indexers and embedders the config names."""

    steps: Steps
    model: ParserModel
    reader: SentenceReader
    check: InputCheck

    def prepare(self, sentence: Sentence) -> Instance:
        self.check.admit(sentence)
        instance = Instance(self.reader.input_fields(sentence))
        self.reader.apply_token_indexers(instance)
        instance.index_fields(self.model.vocab)
        return instance

    def segment(self, jobs: Sequence[Instance]) -> None:
        """Prepared sentences have their words."""

    def parse(self, jobs: Sequence[Instance]) -> None:
        model = self.model
        for indices in length_batches([len(job["tokens"]) for job in jobs], batch_budget(model)):
            tensors = Batch([jobs[index] for index in indices]).as_tensor_dict()
            sentences = tensors.pop("sentences")
            with torch.no_grad(), model.autocast():
                values = to_arrays(model.network.embed(**move_to_device(tensors, model.device)))
            self.steps.analyse_words(sentences, values)


def batch_budget(model: ParserModel) -> int:
    return _GPU_BATCH if model.device.type == "cuda" else _CPU_BATCH


def engine_for(model: Model, reader: DatasetReader, dictionary: UserDictionary) -> Engine:
    if not isinstance(model, ParserModel) or not isinstance(reader, SentenceReader):
        raise InputError("the archive holds no csdg_parser or bist_parser")
    steps = Steps(model.spec, TorchNetwork(model), reader.annotator, dictionary)
    if model.network.subwords and reader.tokenizer:
        return GraphEngine(steps, reader.tokenizer, batch_budget(model))
    return InstanceEngine(steps, model, reader, InputCheck(model.spec, bool(reader.annotator)))


def rebuilt_engine(bundle: Bundle, dictionary: UserDictionary, cuda_device: int) -> Engine:
    """A bundle on torch."""
    model = rebuild(bundle, cuda_device)
    steps = Steps(bundle.spec, TorchNetwork(model), bundle.annotator(), dictionary)
    return GraphEngine(steps, bundle.tokenizer(), batch_budget(model))
