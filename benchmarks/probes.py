"""Timed jobs, one to a process: `python -m benchmarks.probes RESULT NAME ARGUMENT...`.

Each loads its model, warms it on one sentence, and returns the seconds that the job then takes.
"""

import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import csdg_allennlp
from csdg_allennlp.graphs.files import read_lines
from csdg_allennlp.graphs.outputs import open_binary_output
from csdg_allennlp.graphs.readers import read_sentences

# The peers run at each of these token budgets, and their faster time counts.
_PEER_BATCHES = (500, 2000)


def _seconds(job: Callable[[], object]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def _words(path: str) -> list[list[str]]:
    return [[word.form for word in sentence.words] for sentence in read_sentences(path)]


def _lines(path: str) -> list[str]:
    return [line.text for line in read_lines(path)]


def supar(transformer: str, train: str, test: str) -> float:
    from supar import BiaffineSemanticDependencyParser

    options = {"encoder": "bert", "bert": transformer, "feat": [], "embed": None, "build": True}
    parser = BiaffineSemanticDependencyParser.build(f"{SCRATCH}/supar", train=train, **options)
    words = _words(test)
    parser.predict(words[:1], buckets=1, verbose=False)
    predict = partial(parser.predict, words, buckets=32, verbose=False)
    return min(_seconds(partial(predict, batch_size=size)) for size in _PEER_BATCHES)


def hanlp(transformer: str, train: str, test: str) -> float:
    from hanlp.common.dataset import SortingSamplerBuilder
    from hanlp.components.parsers.biaffine.biaffine_sdp import BiaffineSemanticDependencyParser

    class Untrained(BiaffineSemanticDependencyParser):
        def execute_training_loop(self, **kwargs: object) -> None:
            """Weights of the right shape will do for timing."""

    parser, words, times = Untrained(), _words(test), []
    sampler = SortingSamplerBuilder(batch_size=32)
    parser.fit(train, train, SCRATCH, transformer=transformer, sampler_builder=sampler, epochs=1)
    parser.model.eval()
    parser(words[:1])
    for size in _PEER_BATCHES:
        parser.config.sampler_builder = SortingSamplerBuilder(batch_max_tokens=size)
        times.append(_seconds(partial(parser, words)))
    return min(times)


def write_small_transformer(tokenizer: str, folder: str) -> float:
    from transformers import AutoTokenizer, ElectraConfig, ElectraModel

    pieces = AutoTokenizer.from_pretrained(tokenizer)
    pieces.save_pretrained(folder)
    ElectraModel(ElectraConfig(vocab_size=len(pieces))).save_pretrained(folder)  # small by default
    return 0


def _archive(path: str, precision: str) -> object:
    from allennlp.common.plugins import import_plugins
    from allennlp.models import load_archive

    import_plugins()
    return load_archive(path, overrides={"model.predict_precision": precision} if precision else "")


def predict(path: str, test: str, precision: str = "") -> float:
    """The loop of `allennlp predict --batch-size 256`."""
    from allennlp.commands.predict import _PredictManager
    from allennlp.predictors import Predictor

    predictor = Predictor.from_archive(_archive(path, precision))
    predictor.predict_json(next(read_sentences(test)).to_json())
    return _seconds(_PredictManager(predictor, test, f"{SCRATCH}/out", 256, False, False).run)


def evaluate(path: str, test: str, precision: str = "") -> float:
    """The reading and the loop of `allennlp evaluate`."""
    from allennlp.data import DataLoader
    from allennlp.evaluation import SimpleEvaluator

    archive = _archive(path, precision)
    model, reader, config = archive.model.eval(), archive.validation_dataset_reader, archive.config
    params = config.get("validation_data_loader", None) or config["data_loader"]

    def job(most: int | None = None) -> None:
        reader.max_instances = most
        loader = DataLoader.from_params(params.duplicate(), reader=reader, data_path=test)
        loader.index_with(model.vocab)
        SimpleEvaluator()(model, loader)

    job(1)
    return _seconds(job)


def parse_file(path: str, kind: str, model: str = "", output: str = "conllu") -> float:
    """What `csdg parse` does once it has loaded, from the file to the written output."""
    from csdg_allennlp.apps.writing import Output
    from csdg_allennlp.pipeline.inputs import Input

    parser, reading, writing = csdg_allennlp.load(model or None), Input(kind), Output(output)
    list(parser.parse_records([next(reading.file_records(path))]))

    def job() -> None:
        with open_binary_output(f"{SCRATCH}/out") as file:
            parsed = parser.parse_records(reading.file_records(path))
            writing.write(writing.pieces(parsed), file, sys.exit)

    return _seconds(job)


def pipe(path: str) -> float:
    parser, lines = csdg_allennlp.load(), _lines(path)
    parser("猫")
    return _seconds(lambda: sum(map(len, parser.pipe(lines))))


def call(path: str) -> float:
    parser, lines = csdg_allennlp.load(), _lines(path)
    parser("猫")
    return _seconds(lambda: sum(len(parser(line)) for line in lines))


def spacy(path: str) -> float:
    import spacy

    nlp = spacy.blank("zh", config={"nlp": {"tokenizer": {"@tokenizers": "csdg.Tokenizer.v1"}}})
    nlp.add_pipe("csdg")
    nlp("猫")
    lines = _lines(path)
    return _seconds(lambda: sum(map(len, nlp.pipe(lines))))


def open_index(path: str) -> float:
    from csdg_allennlp.knowledge.index import KnowledgeIndex

    return _seconds(lambda: KnowledgeIndex(path).lookup("猫"))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as SCRATCH:
        Path(sys.argv[1]).write_text(str(globals()[sys.argv[2]](*sys.argv[3:])))
