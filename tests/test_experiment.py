import json

import numpy as np
import pytest

from csdg_allennlp import InputError
from csdg_allennlp.apps.experiment.runs import plan_runs
from csdg_allennlp.apps.experiment.variants import chosen_variants
from csdg_allennlp.formats.reading import read_sentences
from csdg_allennlp.scoring.significance import paired_bootstrap
from tests.support import TINY_GRAPHS, metrics_of, train
from tests.test_training import scores


def test_the_bootstrap_tells_a_gain_from_noise():
    generator = np.random.default_rng(0)
    system = np.stack([generator.integers(3, 9, 60), np.full(60, 20)], 1)
    gain, p = paired_bootstrap(system, system + np.array([1, 0]))
    assert round(gain, 6) == 10 and p < 0.001
    assert paired_bootstrap(system, generator.permutation(system))[1] > 0.9


def test_an_experiment_prints_its_tables_and_resumes(tmp_path, csdg):
    paths = {f"{key}_data_path": "fixtures/train.tagged.conll" for key in ("train", "validation")}
    command = ["experiment", "fixtures/tiny.jsonnet", "-o", tmp_path, "--seeds", 1, "--jobs", 2]
    command += [
        "--variants",
        "base",
        "both",
        "--test",
        "home=fixtures/dev.tagged.conll",
        "--overrides",
    ]
    overrides = json.dumps(paths | {"trainer.num_epochs": 6})
    status, out, err = csdg(*command, overrides)
    assert status == 0, err
    assert "| Variant | home LF | home UF | home NLF | home NUF |" in out
    assert "| threshold |" in out and "| both against base | home |" in out
    for variant, sizes in ("base", (0, 0)), ("both", (1, 128)):
        model = json.loads((tmp_path / f"{variant}-1/config.json").read_text())["model"]
        assert (model["encoder"]["attention_layers"], model["knowledge_dim"]) == sizes
        archive = tmp_path / f"{variant}-1/training/model.tar.gz"
        csdg("parse", "fixtures/dev.tagged.conll", "--model", archive, "-o", tmp_path / "out")
        scored = json.loads(csdg("score", "fixtures/dev.conll", tmp_path / "out", "--json")[1])
        assert f"| {variant} | {scored['LF']:.2f} | {scored['UF']:.2f} |" in out
    assert csdg(*command, overrides) == (0, out, "")
    assert "another config" in csdg(*command, json.dumps(paths))[2]


def test_a_variant_of_ones_own_is_its_overrides(tmp_path):
    encoder = {"type": "lstm", "hidden_size": 8}
    own = [["plain", "{}"], ["lstm", json.dumps({"model.encoder": encoder})]]
    runs = plan_runs("fixtures/tiny.jsonnet", "{}", tmp_path, chosen_variants(None, own), [4], {})
    assert [run.folder.name for run in runs] == ["plain-4", "lstm-4"]
    first, second = (run.config["model"]["encoder"] for run in runs)
    assert (first["attention_layers"], second, runs[1].config["random_seed"]) == (1, encoder, 4)
    with pytest.raises(InputError, match="suits a folder"):
        chosen_variants(None, [["../up", "{}"]])


def test_the_ablation_config_runs(tmp_path):
    changes = TINY_GRAPHS.replace("train.conll", "dev.tagged.conll") + "trainer+: {num_epochs: 1}"
    archive = train("benchmarks/ablation.jsonnet", tmp_path, changes)
    expected = scores(archive, list(read_sentences("fixtures/dev.tagged.conll")))
    assert metrics_of(archive)["best_validation_UF"] == expected["UF"] > 0
