"""Trained AllenNLP models as engines of the pipeline."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from allennlp.data import Batch, DatasetReader, Instance
from allennlp.models import Model
from allennlp.nn.util import move_to_device

from csdg_allennlp.doc.sentence import Sentence
from csdg_allennlp.errors import InputError
from csdg_allennlp.pipeline.batch import Settings
from csdg_allennlp.pipeline.graph_engine import GraphEngine
from csdg_allennlp.pipeline.parser import Engine
from csdg_allennlp.pipeline.stages import Stages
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

    def prepare(self, sentence: Sentence) -> Instance:
        """Check a sentence and index its words, or raise `InputError`."""
        self.steps.model.check.admit(sentence)
        instance = Instance(self.reader.input_fields(sentence))
        self.reader.apply_token_indexers(instance)
        instance.index_fields(self.model.vocab)
        return instance

    def segment(self, prepared: Sequence[Instance]) -> None:
        """Prepared sentences have their words."""

    def parse(self, prepared: Sequence[Instance]) -> None:
        """Fill in the arcs of the prepared sentences."""
        model = self.model
        lengths = [len(instance["tokens"]) for instance in prepared]
        for indices in length_batches(lengths, batch_budget(model)):
            tensors = Batch([prepared[index] for index in indices]).as_tensor_dict()
            sentences = tensors.pop("sentences")
            with torch.no_grad(), model.autocast():
                values = to_arrays(model.network.embed(**move_to_device(tensors, model.device)))
            self.steps.analyse_words(sentences, values)


def batch_budget(model: ParserModel) -> int:
    """How many pieces or words a batch may have on the model's device."""
    return _GPU_BATCH if model.device.type == "cuda" else _CPU_BATCH


def engine_for(model: Model, reader: DatasetReader, settings: Settings | None = None) -> Engine:
    """The engine that suits an archive's model and reader."""
    if not isinstance(model, ParserModel) or not isinstance(reader, SentenceReader):
        raise InputError("the archive holds no csdg_parser or bist_parser")
    stages = Stages(model.spec, TorchNetwork(model), reader.tokenizer, reader.annotator)
    steps = Steps([stages], settings or Settings())
    if model.network.subwords and reader.tokenizer:
        return GraphEngine(steps, batch_budget(model))
    return InstanceEngine(steps, model, reader)


def rebuilt_engine(bundle: Bundle, settings: Settings, cuda_device: int) -> Engine:
    """An engine that runs a bundle on torch."""
    model = rebuild(bundle, cuda_device)
    stages = Stages(bundle.spec, TorchNetwork(model), bundle.tokenizer(), bundle.annotator())
    return GraphEngine(Steps([stages], settings), batch_budget(model))
