"""Our parsers beside their peers, on the same sentences."""

import random
from pathlib import Path

from benchmarks.harness import CSDG, ROOT, WITH_BASELINES, WITH_PEERS, Bench, Cost, header, row
from csdg_allennlp.formats.reading import read_sentences

_TRAINING_SAMPLE, _TREE_EPOCHS = 480, 3
_BERT = "google-bert/bert-base-chinese"


def _table(costs: dict[str, Cost], sentences: int, rivals: list[str]) -> None:
    fastest = min(rivals, key=lambda name: costs[name].seconds)
    header("System", "Sentences/s", f"Ratio to {fastest}", "Peak memory, MB")
    for name, (seconds, megabytes) in costs.items():
        ratio = costs[fastest].seconds / seconds
        row(name, f"{sentences / seconds:,.1f}", f"{ratio:.1f}", f"{megabytes:,.0f}")
    print()


def _train(bench: Bench, name: str) -> Cost:
    config = ROOT / "training_configs" / f"{name}.jsonnet"
    everything = bench.semeval("train")
    sample = random.Random(0).sample(everything, _TRAINING_SAMPLE)
    overrides = {
        "train_data_path": str(bench.write("sample.conll", sample)),
        # The cost of scoring labels depends on their number, so take them from all the data.
        "test_data_path": str(bench.write("train.conll", everything)),
        "datasets_for_vocab_creation": ["test"],
    }
    if "stock" in name:
        return bench.train(name, config, overrides, WITH_BASELINES)
    return bench.train(name, config, overrides | {"model.train_precision": "fp32"})  # as it is


def archive(bench: Bench, name: str) -> Path:
    if bench.models:
        return bench.models / f"{name}.tar.gz"
    if not (bench.work / name).exists():
        _train(bench, name)
    return bench.work / name / "model.tar.gz"


def training(bench: Bench) -> None:
    costs = {name: _train(bench, name) for name in ("stock_baseline", "paper", "best")}
    _table(costs, _TRAINING_SAMPLE, ["stock_baseline"])


def _graph_peers(bench: Bench, transformer: object, test: Path) -> dict[str, Cost]:
    train = bench.write("train.conllu", bench.semeval("train"))
    return {
        name: bench.probe(name.lower(), transformer, train, test, env=WITH_PEERS)
        for name in ("SuPar", "HanLP")
    }


def parsing(bench: Bench) -> None:
    sentences = bench.semeval("test")
    conll, jsonl = (bench.write(f"test.{kind}", sentences) for kind in ("conll", "jsonl"))
    costs = _graph_peers(bench, _BERT, conll)
    for name in "paper", "best":
        for precision in "fp32", "bf16":
            for command, path in ("predict", jsonl), ("evaluate", conll):
                title = f"{name}, allennlp {command}, {precision}"
                costs[title] = bench.probe(command, archive(bench, name), path, precision)
    bundle = bench.work / "best.csdg"
    bench.run(*CSDG, "export", archive(bench, "best"), "-o", bundle)
    costs["best, int8 bundle"] = bench.probe("parse_file", conll, "conll", bundle)
    _table(costs, len(sentences), ["SuPar", "HanLP"])


def small_models(bench: Bench) -> None:
    """On enough sentences for spaCy's processes to pay for their start."""
    sentences = bench.semeval("test") * 2
    conll, text = (bench.write(f"test.{kind}", sentences) for kind in ("conll", "txt"))
    bench.probe("write_small_transformer", _BERT, bench.work / "electra-small")
    costs = _graph_peers(bench, bench.work / "electra-small", conll)
    for name, layers in ("LTP small", 12), ("LTP tiny", 3):
        costs[name] = bench.probe("ltp", _BERT, layers, text, env=WITH_PEERS)
    one_thread = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    costs["spaCy"] = bench.probe("spacy_model", text, env=WITH_PEERS | one_thread)
    own = costs["default model"] = bench.probe("parse_file", text, "lines")
    header("System", "Sentences/s", "Ours against it", "Peak memory, MB")
    for name, (seconds, megabytes) in costs.items():
        speed, ratio = len(sentences) / seconds, seconds / own.seconds
        row(name, f"{speed:,.0f}", f"{ratio:.1f}", f"{megabytes:,.0f}")


def _sequoia(bench: Bench, split: str) -> str:
    return str(bench.data / "ud" / f"fr_sequoia-ud-{split}.conllu")


def trees(bench: Bench) -> None:
    """Both train alike, since a better model's scores are quicker to decode."""
    overrides = {"train_data_path": _sequoia(bench, "train"), "trainer.num_epochs": _TREE_EPOCHS}
    bench.train("biaffine", ROOT / "benchmarks" / "biaffine.jsonnet", overrides, WITH_BASELINES)
    bench.train("bist", ROOT / "training_configs" / "bist.jsonnet", overrides)
    stock, own = (bench.work / name / "model.tar.gz" for name in ("biaffine", "bist"))
    test = _sequoia(bench, "test")
    costs = {
        "biaffine_parser": bench.probe("evaluate", stock, test, env=WITH_BASELINES),
        "bist, allennlp evaluate": bench.probe("evaluate", own, test),
        "bist, csdg parse": bench.probe("parse_file", test, "conll", own),
    }
    _table(costs, len(list(read_sentences(test))), ["biaffine_parser"])
