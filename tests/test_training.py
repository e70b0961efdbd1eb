import json
import os
import shutil
import signal
import subprocess
import threading
import time
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
import torch

import csdg_allennlp
from csdg_allennlp import InputError
from csdg_allennlp.graphs.readers import read_sentences
from csdg_allennlp.graphs.scoring import graph_counts, graph_metrics, total
from csdg_allennlp.plugin.archives import open_archive
from tests.support import (
    ROOT,
    TINY_GRAPHS,
    arcs_of,
    assert_valid_graph,
    metrics_of,
    rows,
    run,
    train,
    write_config,
)

TINY = "fixtures/tiny.jsonnet"
GOLD = list(read_sentences(ROOT / "fixtures/train.conll"))
SHORT = "trainer+: {num_epochs: 2},"


def scores(archive, gold):
    predicted = (document[0] for document in csdg_allennlp.load(archive).pipe(gold))
    return graph_metrics(total(graph_counts, zip(gold, predicted, strict=True)))


def test_the_tiny_model_learns_its_data(tiny):
    assert scores(tiny, GOLD)["LF"] > 70


def test_evaluate_equals_score_and_unseen_labels_are_misses(tiny, tmp_path, csdg):
    gold = tmp_path / "gold.conll"
    gold.write_text(
        (ROOT / "fixtures/dev.conll")
        .read_text()
        .replace("mPunc", "new")
        .replace("Agt", "New")
        .replace("AS", "??")
    )
    run(
        "allennlp",
        "evaluate",
        tiny,
        gold,
        "--batch-size",
        2,
        "--output-file",
        tmp_path / "metrics",
        "--predictions-output-file",
        tmp_path / "predictions",
        "--include-package",
        "csdg_allennlp",
    )
    evaluated = json.loads((tmp_path / "metrics").read_text())
    run(
        "allennlp",
        "predict",
        tiny,
        gold,
        "--use-dataset-reader",
        "--batch-size",
        3,
        "--output-file",
        tmp_path / "out",
    )
    scored = json.loads(csdg("score", gold, tmp_path / "out", "--json")[1])
    assert scored == {key: round(evaluated[key], 2) for key in scored}
    assert scored["LF"] < metrics_of(tiny)["best_validation_LF"]


def test_predict_writes_chinese_and_goes_on_after_bad_records(tiny, tmp_path):
    records = ['\ufeff{"words": ["猫", "睡"], "pos": ["NN", "VV"]}', "{oops", '{"words": ["猫"]}']
    records += ['{"text": "猫睡"}', '{"text": ""}', "[1]"]
    (tmp_path / "in").write_text("\r\n".join(records))
    run(
        "allennlp",
        "predict",
        tiny,
        tmp_path / "in",
        "--batch-size",
        4,
        "--output-file",
        tmp_path / "out",
    )
    out = (tmp_path / "out").read_text()
    good, broken, untagged, raw, empty, other = map(json.loads, out.splitlines())
    assert '"text": "猫睡"' in out and good["words"][1]["knowledge"] is None
    assert list(good["words"][1]) == ["id", "form", "start", "end", "pos", "knowledge", "heads"]
    assert "not JSON" in broken["error"] and "needs POS tags" in untagged["error"]
    assert "does not segment" in raw["error"] and "error" in other
    assert empty == {"text": "", "words": []}


@pytest.mark.parametrize("command", ["train", "evaluate"])
def test_bad_data_ends_without_a_traceback(command, tiny, tmp_path):
    bad = tmp_path / "bad.conll"
    bad.write_text(rows("1 猫 7 Root"))
    training = [TINY, "-s", tmp_path / "run", "-o", json.dumps({"train_data_path": str(bad)})]
    done = run("allennlp", command, *(training if command == "train" else [tiny, bad]), status=1)
    assert "bad.conll:1: head 7" in done.stdout + done.stderr
    assert "Traceback" not in done.stdout + done.stderr


def test_results_do_not_depend_on_the_batch(tiny):
    parser = csdg_allennlp.load(tiny)
    long = {"words": ["小猫", "睡"] * 50, "pos": ["NN", "VV"] * 50}
    items = [long, *GOLD]
    assert [arcs_of(one[0]) for one in parser.pipe(items)] == [
        arcs_of(parser(one)[0]) for one in items
    ]


def test_the_reader_takes_urls_lists_and_workers(tiny):
    from allennlp.data.data_loaders import MultiProcessDataLoader

    handler = partial(SimpleHTTPRequestHandler, directory="fixtures")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        paths = [f"http://127.0.0.1:{server.server_port}/dev.conll", "fixtures/train.conll"]
        loader = MultiProcessDataLoader(open_archive(tiny)[1], paths, batch_size=2, num_workers=2)
        server.shutdown()
    texts = sorted(instance["sentences"].metadata.text for instance in loader.iter_instances())
    assert texts == sorted(one.text for one in [*GOLD, *read_sentences("fixtures/dev.conll")])


def test_the_reader_refuses_or_skips_long_sentences(tiny, tmp_path):
    from csdg_allennlp.plugin.dataset_readers.semeval_graph import SemevalGraphReader

    path = tmp_path / "long"
    path.write_text(rows(*(f"{n} 猫 0 Root" for n in range(1, 1002))) + rows("1 猫 0 Root"))
    with pytest.raises(InputError, match="long:1: the sentence has 1,001 words"):
        list(SemevalGraphReader(token_indexers={}).read(path))
    assert len(list(SemevalGraphReader(token_indexers={}, skip_invalid=True).read(path))) == 1


def test_recover_resumes_a_killed_run(tmp_path):
    command = ["allennlp", "train", TINY, "-s", str(tmp_path), "-o", '{"trainer.num_epochs": 60}']
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None and not (tmp_path / "metrics_epoch_3.json").exists():
            time.sleep(0.005)
        process.send_signal(signal.SIGKILL)
    assert not (tmp_path / "model.tar.gz").exists()
    for name in "model_state_e99_b0.th", "training_state_e99_b0.th":
        (tmp_path / name).write_bytes(b"PK cut short by the kill")
    first_epoch = (tmp_path / "metrics_epoch_0.json").stat().st_mtime_ns
    run(*command, "--recover")
    assert (tmp_path / "metrics_epoch_0.json").stat().st_mtime_ns == first_epoch
    assert scores(tmp_path / "model.tar.gz", GOLD)["LF"] > 70


def test_two_workers_score_every_sentence_once(tmp_path):
    # Five sentences in batches of one leave the workers unequal numbers of batches.
    changes = "distributed: {cuda_devices: [-1, -1]}, validation_data_loader+: {batch_size: 1},"
    changes += "trainer+: {num_epochs: 8}"
    run(
        "allennlp",
        "train",
        write_config(TINY, tmp_path / "config", changes),
        "-s",
        tmp_path / "run",
    )
    archive = tmp_path / "run/model.tar.gz"
    expected = scores(archive, list(read_sentences("fixtures/dev.conll")))
    assert {key: metrics_of(archive)[f"best_validation_{key}"] for key in expected} == expected


def test_the_paper_config_runs_with_knowledge_in_bf16_and_its_own_decoder(tmp_path):
    changes = TINY_GRAPHS.replace("train.conll", "dev.tagged.conll") + "knowledge:: true,"
    changes += "trainer+: {num_epochs: 1}, model+: {decoder: 'threshold', threshold: 0.95,"
    changes += (
        "train_precision: 'bf16', encoder+: {hidden_dim: 16}, label_scorer+: {hidden_dim: 16}}"
    )
    parser = csdg_allennlp.load(train("training_configs/paper.jsonnet", tmp_path, changes))
    (sentence,) = parser({"words": ["猫", "睡"], "pos": ["NN", "VV"], "knowledge": ["B-new", "O"]})
    assert arcs_of(sentence) == [[], []]  # one epoch makes no arc that certain
    with pytest.raises(InputError, match="needs knowledge tags"):
        parser(GOLD[0])


def test_best_learns_words_tags_and_graphs(best):
    (sentence,) = csdg_allennlp.load(best)(GOLD[0].text)
    assert [(w.form, w.pos) for w in sentence.words] == [(w.form, w.pos) for w in GOLD[0].words]
    assert sentence.words[0].knowledge == "B-human"
    assert_valid_graph(sentence)


def test_small_trains_on_what_best_parsed(best, tmp_path, csdg):
    (tmp_path / "raw").write_text("\n".join(sentence.text for sentence in GOLD))
    assert csdg("parse", tmp_path / "raw", "--model", best, "-o", tmp_path / "silver.conll")[0] == 0
    changes = "embedder+:: {architecture+: {hidden_size: 16}}," + SHORT
    changes += TINY_GRAPHS.replace("fixtures/train.tagged.conll", str(tmp_path / "silver.conll"))
    archive = train("training_configs/small.jsonnet", tmp_path, changes)
    assert csdg("export", archive, "-o", tmp_path / "bundle")[0] == 0
    assert_valid_graph(csdg_allennlp.load(tmp_path / "bundle")("小猫喝牛奶。")[0])


def test_a_stock_embedder_drops_in(tmp_path):
    changes = SHORT + "dataset_reader+: {token_indexers: {tokens: {type: 'single_id'}}},"
    changes += "embedder:: {type: 'embedding', embedding_dim: 8}"
    assert_valid_graph(csdg_allennlp.load(train(TINY, tmp_path, changes))(GOLD[0])[0])


def test_a_warm_start_copies_rows_by_name_and_outlives_its_source(tiny, tmp_path):
    old, corpus = shutil.copy(tiny, tmp_path / "old.tar.gz"), tmp_path / "new.conll"
    corpus.write_text(
        (ROOT / "fixtures/dev.conll").read_text().replace("VV", "v").replace("Agt", "New")
    )
    changes = f"train_data_path: '{corpus}', model+: {{initializer: {{archive: '{old}'}}}},"
    archive = train(TINY, tmp_path, changes + "trainer+: {num_epochs: 1, optimizer+: {lr: 0}}")
    os.remove(old)
    before, after = (open_archive(path)[0] for path in (tiny, archive))
    assert "New" in after.labels and "v" in after.tags("pos")

    def weights(model):
        root = model.labels.index("Root")
        return (
            model.label_scorer.output["bilinear"].weight.view(len(model.labels), -1)[root],
            model.features["pos"].embedding.weight[model.tags("pos").index("PU")],
            model.projection.weight,
        )

    assert all(map(torch.equal, weights(before), weights(after)))


BASELINES = ROOT / ".venv/baselines"


@pytest.mark.skipif(not BASELINES.exists(), reason="make test installs allennlp-models")
def test_the_stock_baseline_runs_on_our_reader(tmp_path):
    changes = TINY_GRAPHS + "transformer_dim:: 32, trainer+: {num_epochs: 1},"
    changes += "model+: {tag_representation_dim: 8, encoder+: {hidden_size: 8}}"
    config = write_config("training_configs/stock_baseline.jsonnet", tmp_path / "config", changes)
    paths = {"PYTHONPATH": str(BASELINES), "NLTK_DATA": str(BASELINES / "nltk_data")}
    done = run("allennlp", "train", config, "-s", tmp_path / "run", env=os.environ | paths)
    assert "nltk_data" not in done.stderr
    assert metrics_of(tmp_path / "run/model.tar.gz")["training_loss"] > 0
