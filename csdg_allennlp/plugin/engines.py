"""Trained AllenNLP models as backends of the pipeline."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from allennlp.data import Batch, DatasetReader, Instance
from allennlp.models import Model
from allennlp.nn.util import move_to_device

from csdg_allennlp.errors import InputError
from csdg_allennlp.graphs.sentence import Sentence
from csdg_allennlp.pipeline.graph_engine import GraphEngine
from csdg_allennlp.pipeline.parser import Engine
from csdg_allennlp.plugin.dataset_readers.indexers import piece_indexer
from csdg_allennlp.plugin.dataset_readers.sentence_reader import SentenceReader
from csdg_allennlp.plugin.models.base import ParserModel
from csdg_allennlp.plugin.models.csdg_parser import CsdgParser
from csdg_allennlp.text.batching import length_batches
from csdg_allennlp.text.segmentation import UserDictionary

_CPU_BATCH, _GPU_BATCH = 512, 8192


@dataclass
class TorchNetwork:
    model: CsdgParser

    def __call__(self, stage: str, *inputs: np.ndarray) -> Sequence[np.ndarray]:
        tensors = [torch.from_numpy(array).to(self.model.device) for array in inputs]
        with torch.no_grad(), self.model.autocast():
            outputs = getattr(self.model, stage)(*tensors)
        return [(out.float() if out.is_floating_point() else out).cpu().numpy() for out in outputs]


@dataclass
class InstanceEngine:
    """Parses given words with whatever indexers and embedders the config names."""

    model: ParserModel
    reader: SentenceReader
    batch_words: int

    def prepare(self, sentence: Sentence) -> Instance:
        if not sentence.words:
            cause = 'this model does not segment raw text; give it CoNLL, or JSON "words"'
            raise InputError(cause, sentence.source)
        self.reader.annotate([sentence])
        self.model.check(sentence)
        instance = self.reader.text_to_instance(sentence, gold=False)
        self.reader.apply_token_indexers(instance)
        instance.index_fields(self.model.vocab)
        return instance

    def segment(self, jobs: Sequence[Instance]) -> None:
        """Prepared sentences have their words."""

    def parse(self, jobs: Sequence[Instance]) -> None:
        for indices in length_batches([len(job["tokens"]) for job in jobs], self.batch_words):
            tensors = Batch([jobs[index] for index in indices]).as_tensor_dict()
            with torch.no_grad(), self.model.autocast():
                self.model.parse(**move_to_device(tensors, self.model.device))


def engine_for(model: Model, reader: DatasetReader, dictionary: UserDictionary) -> Engine:
    if not isinstance(model, ParserModel) or not isinstance(reader, SentenceReader):
        raise InputError("the archive holds no csdg_parser or bist_parser")
    budget = _GPU_BATCH if model.device.type == "cuda" else _CPU_BATCH
    indexer = piece_indexer(reader.token_indexers)
    if isinstance(model, CsdgParser) and model.subwords and indexer:
        network = TorchNetwork(model)
        return GraphEngine(
            model.spec, network, indexer.tokenizer, reader.annotator, dictionary, budget
        )
    return InstanceEngine(model, reader, budget)
