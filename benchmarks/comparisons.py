"""Our parsers beside their peers, on the same sentences."""

import random
from pathlib import Path

from benchmarks.harness import CSDG, ROOT, WITH_BASELINES, WITH_PEERS, Bench, Cost, header, row
from csdg_allennlp.graphs.readers import read_sentences

_TRAINING_SAMPLE = 480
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
    if name == "bist":
        return bench.train(name, config, {"train_data_path": _sequoia(bench, "train")})
    everything = bench.semeval("train")
    sample = random.Random(0).sample(everything, _TRAINING_SAMPLE)
    overrides = {
        "train_data_path": str(bench.write("sample.conll", sample)),
        # The cost of scoring labels depends on their number, so take them from all the data.
        "test_data_path": str(bench.write("train.conll", everything)),
        "datasets_for_vocab_creation": ["test"],
    }
    return bench.train(name, config, overrides, WITH_BASELINES if "stock" in name else None)


def archive(bench: Bench, name: str) -> Path:
    if bench.models:
        return bench.models / f"{name}.tar.gz"
    if not (bench.work / name).exists():
        _train(bench, name)
    return bench.work / name / "model.tar.gz"


def training(bench: Bench) -> None:
    costs = {name: _train(bench, name) for name in ("stock_baseline", "paper", "best")}
    _table(costs, _TRAINING_SAMPLE, ["stock_baseline"])


def parsing(bench: Bench) -> None:
    sentences = bench.semeval("test")
    conll, jsonl, text = (
        bench.write(f"test.{kind}", sentences) for kind in ("conll", "jsonl", "txt")
    )
    train = bench.write("train.conllu", bench.semeval("train"))

    def peers(transformer: object) -> dict[str, Cost]:
        return {
            name: bench.probe(name.lower(), transformer, train, conll, env=WITH_PEERS)
            for name in ("SuPar", "HanLP")
        }

    costs = peers(_BERT)
    for name in "paper", "best":
        for precision in "fp32", "bf16":
            for command, path in ("predict", jsonl), ("evaluate", conll):
                title = f"{name}, allennlp {command}, {precision}"
                costs[title] = bench.probe(command, archive(bench, name), path, precision)
    bundle = bench.work / "best.csdg"
    bench.run(*CSDG, "export", archive(bench, "best"), "-o", bundle)
    costs["best, int8 bundle"] = bench.probe("parse_file", conll, "conll", bundle)
    print("With BERT-base:\n")
    _table(costs, len(sentences), ["SuPar", "HanLP"])

    bench.probe("write_small_transformer", _BERT, bench.work / "electra-small")
    costs = peers(bench.work / "electra-small")
    costs["default model, from raw text"] = bench.probe("parse_file", text, "lines")
    print("Small models. The peers have ELECTRA-small's shape, and are given the words:\n")
    _table(costs, len(sentences), ["SuPar", "HanLP"])


def _sequoia(bench: Bench, split: str) -> str:
    return str(bench.data / "ud" / f"fr_sequoia-ud-{split}.conllu")


def trees(bench: Bench) -> None:
    config, test = ROOT / "benchmarks" / "biaffine.jsonnet", _sequoia(bench, "test")
    bench.train("biaffine", config, {"train_data_path": _sequoia(bench, "train")}, WITH_BASELINES)
    stock = bench.work / "biaffine" / "model.tar.gz"
    costs = {
        "biaffine_parser": bench.probe("evaluate", stock, test, env=WITH_BASELINES),
        "bist, allennlp evaluate": bench.probe("evaluate", archive(bench, "bist"), test),
        "bist, csdg parse": bench.probe("parse_file", test, "conll", archive(bench, "bist")),
    }
    _table(costs, len(list(read_sentences(test))), ["biaffine_parser"])
