"""Timed jobs, one to a process: `python -m benchmarks.probes RESULT NAME ARGUMENT...`.

Each loads its model, warms it on one sentence, and returns the seconds that the job then takes.
"""

import sys
import tempfile
from pathlib import Path

import csdg_allennlp
from benchmarks import peers
from benchmarks.harness import lines_of, seconds
from csdg_allennlp.formats.outputs import open_binary_output
from csdg_allennlp.formats.reading import read_sentences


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
    return seconds(_PredictManager(predictor, test, f"{SCRATCH}/out", 256, False, False).run)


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
    return seconds(job)


def parse_file(path: str, kind: str, model: str = "", output: str = "conllu") -> float:
    """What `csdg parse` does once it has loaded, from the file to the written output."""
    from csdg_allennlp.formats.reading import Input
    from csdg_allennlp.jobs.writing import Output

    parser, reading, writing = csdg_allennlp.load(model or None), Input(kind), Output(output)
    list(parser.parse_records([next(reading.file_records(path))]))

    def job() -> None:
        with open_binary_output(f"{SCRATCH}/out") as file:
            parsed = parser.parse_records(reading.file_records(path))
            writing.write(writing.pieces(parsed), file, sys.exit)

    return seconds(job)


def pipe(path: str) -> float:
    parser, lines = csdg_allennlp.load(), lines_of(path)
    parser("猫")
    return seconds(lambda: sum(map(len, parser.pipe(lines))))


def call(path: str) -> float:
    parser, lines = csdg_allennlp.load(), lines_of(path)
    parser("猫")
    return seconds(lambda: sum(len(parser(line)) for line in lines))


def spacy(path: str) -> float:
    import spacy

    nlp = spacy.blank("zh", config={"nlp": {"tokenizer": {"@tokenizers": "csdg.Tokenizer.v1"}}})
    nlp.add_pipe("csdg")
    nlp("猫")
    lines = lines_of(path)
    return seconds(lambda: sum(map(len, nlp.pipe(lines))))


def open_index(path: str) -> float:
    from csdg_allennlp.knowledge.index import KnowledgeIndex

    return seconds(lambda: KnowledgeIndex(path).lookup("猫"))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as SCRATCH:
        result, name, *arguments = sys.argv[1:]
        Path(result).write_text(str((vars(peers) | globals())[name](*arguments)))
