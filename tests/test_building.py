"""The recipe of the default model, in miniature. It is the slowest test, so it sorts early."""

import json
import re
import shutil

import torch

import csdg_allennlp
from csdg_allennlp.plugin.archives import open_model
from recipe.choose_text import chosen
from tests.support import ROOT, run

RAW = "press headlines law reviews wikipedia news apps science stories prose".split()


def fixture(name):
    return (ROOT / "fixtures" / name).read_text()


def write_data(data):
    splits = [f"{domain}.{split}" for domain in ("news", "text") for split in ("train", "dev")]
    files = {f"semeval16/{split}.conll": fixture("dev.conll") for split in splits}
    for name in "msra", "clue", "wikipedia", "weibo":
        files[f"names/{name}.train.jsonl"] = fixture("names.jsonl")
    for name in "gcdt", "medicine", "patents":
        files[f"words/{name}.train.txt"] = fixture("words.txt")
    for name in "train", "written", "dev":
        files[f"modern/{name}.jsonl"] = fixture("events.jsonl")
    files["words/gcdt.dev.txt"] = "爸爸 看 鱼 。\n"
    files["events/finance.dev.jsonl"] = '{"text": "昨天林海公司在上海买了三个大汽车。"}\n'
    for name in RAW:
        lines = "小狗睡了。 小狗睡了。 爸爸看鱼。 妹妹不喝咖啡。 林海公司在上海买了三个大汽车吗？"
        files[f"raw/{name}.txt"] = lines.replace(" ", "\n")
    for name, content in files.items():
        (data / name).parent.mkdir(parents=True, exist_ok=True)
        (data / name).write_text(content)


def test_the_teacher_gets_no_sentence_twice_and_none_that_is_held_out(tmp_path):
    write_data(tmp_path)
    assert chosen(tmp_path, "press", 1000) == ["小狗睡了。"]


def test_the_makefile_builds_a_model_and_redoes_only_what_is_outdated(tmp_path):
    data, work, tree = tmp_path / "data", tmp_path / "work", tmp_path / "tree"
    write_data(data)
    for name in "recipe", "training_configs":
        shutil.copytree(ROOT / name, tree / name)
    bert = shutil.copytree(
        ROOT / "fixtures/tiny_transformer", work / "google-bert/bert-base-chinese"
    )
    # A warm start needs most of the weights to fit, and the student takes four layers of six.
    config = json.loads((bert / "config.json").read_text()) | {"num_hidden_layers": 6}
    (bert / "config.json").write_text(json.dumps(config))
    common = tree / "training_configs/common.libsonnet"
    common.write_text(common.read_text().replace("num_epochs: epochs", "num_epochs: 1"))
    # The history may be absent, so today's default model stands in for the one that is named.
    shutil.copy(csdg_allennlp.runtime.bundle.DEFAULT_MODEL, work / "start.csdg")
    student = tree / "recipe/student.jsonnet"
    student.write_text(re.sub(r"layers: \[.*?\]", "layers: [3, 2, 1, 0]", student.read_text()))
    make = ["make", "-f", tree / "recipe/Makefile", f"DATA={data}", f"WORK={work}"]
    make += ["RAW=press.1", "VARIED_SENTENCES=5"]
    run(*make)
    (sentence,) = csdg_allennlp.load(work / "default.csdg")("猫")
    assert sentence.marks_events and sentence.names is not None and sentence.has_arcs
    start, built = (open_model(work / name) for name in ("start.csdg", "default.csdg"))
    weight = "embedder.token_embedder_tokens.transformer.encoder.layer.%d.output.dense.weight"
    pair = start.get_parameter(weight % 3), built.get_parameter(weight % 0)
    assert torch.cosine_similarity(*(one.flatten() for one in pair), 0) > 0.95
    assert "allennlp" not in run(*make, "--dry-run").stdout
    (data / "raw/press.txt").touch()
    assert re.findall(r"allennlp train (\w+)", run(*make, "--dry-run").stdout) == ["student"]
