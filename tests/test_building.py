"""The recipe of the default model, in miniature. It is the slowest test, so it sorts early."""

import json
import shutil

import torch

import csdg_allennlp
from csdg_allennlp.plugin.archives import open_model
from scripts.choose_text import SHARES
from tests.support import ROOT, run


def test_the_script_that_rebuilds_the_default_model(tmp_path):
    data, work = tmp_path / "data", tmp_path / "work"
    splits = [f"{domain}.{split}" for domain in ("news", "text") for split in ("train", "dev")]
    lists = ["animal", "car", "diming", "food", "lishimingren", "medical"]
    files = {
        f"semeval16/{split}.conll": (ROOT / "fixtures/dev.conll").read_text() for split in splits
    }
    files |= {f"entities/thuocl/THUOCL_{name}.txt": "小狗\t3\n" for name in lists}
    files |= {"entities/typed.tsv": "爸爸\t人类\n"}
    files |= {f"raw/{name}.txt": "小狗睡了。\n爸爸看鱼。\n" for name in [*SHARES, "news"]}
    files["raw/prose.txt"] += "小狗睡了。" * 31 + "\n"  # too long for the teacher
    names, words = ((ROOT / "fixtures" / name).read_text() for name in ("names.jsonl", "words.txt"))
    for name in "msra", "clue", "wikipedia", "weibo":
        files[f"names/{name}.train.jsonl"] = names * 2
    files["names/wikipedia.dev.jsonl"] = names
    for name in "gcdt", "novels", "medicine", "patents":
        files[f"words/{name}.train.txt"] = words
    files["words/gcdt.dev.txt"] = "爸爸 看 鱼 。\n"
    for name, content in files.items():
        (data / name).parent.mkdir(parents=True, exist_ok=True)
        (data / name).write_text(content)
    bert = shutil.copytree("fixtures/tiny_transformer", work / "google-bert/bert-base-chinese")
    # The teacher's warm start needs most of its weights to be BERT's.
    config = json.loads((bert / "config.json").read_text()) | {"num_hidden_layers": 4}
    (bert / "config.json").write_text(json.dumps(config))
    small = shutil.copytree("training_configs", work / "training_configs") / "small.jsonnet"
    small.write_text(small.read_text().replace("hidden_size: 256", "hidden_size: 16"))
    common = small.with_name("common.libsonnet")
    common.write_text(common.read_text().replace("num_epochs: epochs", "num_epochs: 1"))
    run("scripts/build_models.sh", data, work, -1, tmp_path / "bundle")
    assert "\tRoot\t" in run("csdg", "parse", "--text", "猫", "--model", tmp_path / "bundle").stdout
    assert (work / "text-1.txt").read_text() == "小狗睡了。\n"  # once, and not the dev sentence
    assert (work / "stories.txt").read_text() == "爸爸看鱼。\n" + "小狗睡了。" * 31 + "\n"
    assert csdg_allennlp.load(tmp_path / "bundle")("猫")[0].names is not None
    assert (work / "self_trained/model.tar.gz").exists()
    student, graduate, averaged = (
        open_model(work / path).get_parameter("encoder.root")
        for path in ("student/model.tar.gz", "graduate/model.tar.gz", "averaged.tar.gz")
    )
    assert (student - graduate).abs().max() > 1e-4
    torch.testing.assert_close(averaged, (student + graduate) / 2)
