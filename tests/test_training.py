import copy
import json
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
import torch
from allennlp.data import Batch
from allennlp.models import load_archive

import csdg_allennlp
from csdg_allennlp import InputError
from csdg_allennlp.formats.json_format import from_json
from csdg_allennlp.formats.reading import read_sentences
from csdg_allennlp.knowledge.annotator import Annotator
from csdg_allennlp.knowledge.index import KnowledgeIndex, write_index
from csdg_allennlp.plugin.archives import open_archive
from csdg_allennlp.plugin.training.averaging import AverageWithStart
from csdg_allennlp.scoring.metrics import graph_counts, graph_metrics, total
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
    said = run(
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
    ).stderr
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
    assert "does not know" in said and "gold labels (new, New)" in said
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


def test_the_paper_config_runs_with_knowledge_in_bf16(tmp_path):
    changes = TINY_GRAPHS.replace("train.conll", "dev.tagged.conll") + "knowledge:: true,"
    changes += (
        "trainer+: {num_epochs: 1}, model+: {train_precision: 'bf16', predict_precision: 'bf16',"
    )
    changes += "encoder+: {hidden_dim: 16}, label_scorer+: {hidden_dim: 16}}"
    archive = train("training_configs/paper.jsonnet", tmp_path, changes)
    expected = scores(archive, list(read_sentences("fixtures/dev.tagged.conll")))
    assert metrics_of(archive)["best_validation_UF"] == expected["UF"]
    with pytest.raises(InputError, match="needs knowledge tags"):
        csdg_allennlp.load(archive)(GOLD[0])


def test_the_papers_decoder_keeps_just_the_arcs_above_its_threshold(tiny):
    archive = load_archive(tiny, overrides={"model.decoder": "threshold", "model.threshold": 0.7})
    model, reader, kept = archive.model.eval(), archive.dataset_reader, 0
    for gold in GOLD:
        bare = from_json({"words": [{"form": w.form, "pos": w.pos} for w in gold.words]})
        instance = reader.text_to_instance(bare)
        found = model.forward_on_instance(instance)["predicted"]
        batch = Batch([instance]).as_tensor_dict()
        above = model.logits(batch["tokens"], batch["examples"])["arcs"][0].sigmoid() > 0.7
        expected = {(word, head) for word, head in above.nonzero().tolist() if 0 < word != head}
        assert {(word.id, arc.head) for word in found.words for arc in word.heads} == expected
        kept += len(expected)
    assert kept > len(GOLD)


def test_a_model_that_cannot_tag_reports_unknown_tags_once_and_refuses_foreign_ones(tiny, caplog):
    parser, words = csdg_allennlp.load(tiny), ["猫", "睡", "了"]
    odd, universal = {"words": words, "pos": ["NN", "VV", "??"]}, ["NOUN", "VERB", "PART"]
    list(parser.pipe([odd, odd]))
    parser(odd)
    assert [m for m in caplog.messages if "know" in m and "does not" in m] == [
        "the model does not know 2 of 6 POS tags (??)"
    ]
    with pytest.raises(InputError, match=r"most POS tags are unknown .*NOUN"):
        parser({"words": words, "pos": universal})
    penn = ["NN", "VV", "AS"]
    by_xpos = parser({"words": words, "pos": universal, "xpos": penn})[0]
    assert by_xpos.words[0].heads == parser({"words": words, "pos": penn})[0].words[0].heads


def test_using_the_plugin_leaves_the_process_alone():
    code = "import os, sys, csdg_allennlp, allennlp.models, spacy; before = dict(os.environ);"
    code += "hook = sys.excepthook; import csdg_allennlp.plugin;"
    code += "from allennlp.common import Params; from allennlp.data import Vocabulary;"
    code += "v = Vocabulary(tokens_to_add={'labels': ['Root', 'A'], 'root_labels': ['Root']});"
    code += f"allennlp.models.Model.from_params(Params.from_file('{TINY}')['model'], vocab=v);"
    code += "print(sys.excepthook is hook, list(os.environ.items() - before.items()))"
    assert run(sys.executable, "-c", code).stdout.endswith("True []\n")


def test_a_bad_byte_in_predicts_input_gives_no_traceback(tiny, tmp_path):
    (tmp_path / "in").write_bytes(b'{"text": "\xff"}\n')
    done = run("allennlp", "predict", tiny, tmp_path / "in", status=1)
    assert "not utf-8" in done.stderr and "Traceback" not in done.stderr


def test_best_learns_words_tags_and_graphs(best):
    (sentence,) = csdg_allennlp.load(best)(GOLD[0].text)
    assert [(w.form, w.pos) for w in sentence.words] == [(w.form, w.pos) for w in GOLD[0].words]
    assert sentence.words[0].knowledge == "B-human"
    assert_valid_graph(sentence)


def test_a_stock_embedder_drops_in(tmp_path):
    changes = "dataset_reader+: {token_indexers: {tokens: {type: 'single_id'}}},"
    changes += "validation_data_path: self.train_data_path,"
    changes += "embedder:: {type: 'embedding', embedding_dim: 8}"
    assert scores(train(TINY, tmp_path, changes), GOLD)["LF"] > 70


def test_a_warm_start_copies_rows_by_name_and_outlives_its_source(tiny, tmp_path):
    old, corpus = shutil.copy(tiny, tmp_path / "old.tar.gz"), tmp_path / "new.conll"
    corpus.write_text(
        (ROOT / "fixtures/dev.conll").read_text().replace("VV", "v").replace("Agt", "New")
    )
    changes = f"train_data_path: '{corpus}', model+: {{initializer: {{archive: '{old}'}}}},"
    archive = train(TINY, tmp_path, changes + "trainer+: {num_epochs: 1, optimizer+: {lr: 0}}")
    os.remove(old)
    before, after = (open_archive(path)[0] for path in (tiny, archive))
    assert "New" in after.spec.labels and "v" in after.tags("pos")

    def weights(model):
        root = model.spec.labels.index("Root")
        return (
            model.heads["graph"].label_scorer.output["bilinear"].weight.view(-1, 32, 32)[root],
            model.features["pos"].embedding.weight[model.tags("pos").index("PU")],
            model.projection.weight,
        )

    assert all(map(torch.equal, weights(before), weights(after)))


def test_the_stored_embedder_is_averaged_with_its_start(tiny, tmp_path):
    def weights(name, averaging=""):
        (tmp_path / name).mkdir()
        changes = f"model+: {{initializer: {{archive: '{tiny}'}}}},"
        changes += f"trainer+: {{num_epochs: 1, {averaging}}}"
        return open_archive(train(TINY, tmp_path / name, changes))[0].state_dict()

    start, plain = open_archive(tiny)[0].state_dict(), weights("plain")
    averaged = weights("averaged", "moving_average: {type: 'with_start', share: 0.25}")
    assert sum(not start[key].equal(plain[key]) for key in start if "embedder." in key) > 10
    for key in start.keys() - {"format_version"}:
        share = 0.25 if key.startswith("embedder.") else 0
        torch.testing.assert_close(averaged[key], plain[key].lerp(start[key], share))


def test_averaging_goes_on_with_the_models_weights_after_recovery():
    weight = torch.ones(1)
    stored = copy.deepcopy(AverageWithStart([("embedder.a", weight)]).state_dict())
    recovered = AverageWithStart([("embedder.a", weight.fill_(5))])
    recovered.load_state_dict(stored)
    recovered.assign_average_value()
    assert weight.item() == 3
    recovered.restore()
    assert weight.item() == 5


def test_a_warm_start_gives_each_feature_its_own_columns(best, tmp_path):
    changes = TINY_GRAPHS + f"model+: {{pos_dim: 0, initializer: {{archive: '{best}'}}}},"
    changes += "trainer+: {num_epochs: 1, optimizer: {type: 'fused_adamw', lr: 0}}"
    archive = train("training_configs/best.jsonnet", tmp_path, changes)
    lstms = (open_archive(path)[0].encoder.layers.lstm[0].forwards for path in (best, archive))
    before, after = (lstm.weight_ih_l0 for lstm in lstms)
    assert after.equal(torch.cat([before[:, :32], before[:, 32 + 64 :]], 1))


def test_knowledge_is_looked_up_after_pos_is_predicted(best, tmp_path):
    write_index([("熬", "tool"), ("锅", "tool")], tmp_path / "kb")
    parser = csdg_allennlp.load(best)
    parser.engine.steps.model.annotator = Annotator(KnowledgeIndex(tmp_path / "kb"))
    assert [entity.text for entity in parser(GOLD[0].text)[0].entities] == ["锅"]  # 熬 is a verb


BASELINES = ROOT / ".venv/baselines"


@pytest.mark.skipif(not BASELINES.exists(), reason="make test installs allennlp-models")
def test_the_stock_baseline_runs_on_our_reader(tmp_path):
    changes = TINY_GRAPHS + "transformer_dim:: 32, trainer+: {num_epochs: 5},"
    changes += "model+: {tag_representation_dim: 8, encoder+: {hidden_size: 8}}"
    config = write_config("training_configs/stock_baseline.jsonnet", tmp_path / "config", changes)
    paths = {"PYTHONPATH": str(BASELINES), "NLTK_DATA": str(BASELINES / "nltk_data")}
    done = run("allennlp", "train", config, "-s", tmp_path / "run", env=os.environ | paths)
    assert "nltk_data" not in done.stderr
    labels = (tmp_path / "run/vocabulary/labels.txt").read_text().split()
    assert set(labels) == {arc.label for one in GOLD for word in one.words for arc in word.heads}
    first = json.loads((tmp_path / "run/metrics_epoch_0.json").read_text())["training_loss"]
    assert metrics_of(tmp_path / "run/model.tar.gz")["training_loss"] < first
