import json

import pytest

import csdg_allennlp
from csdg_allennlp import InputError
from csdg_allennlp.decoding.trees import is_projective
from csdg_allennlp.display.history import snapshots
from csdg_allennlp.formats.conll import conll_records
from csdg_allennlp.formats.reading import read_sentences
from csdg_allennlp.plugin.archives import open_archive
from tests.support import TINY_TREES, metrics_of, run, train
from tests.test_formats import AWKWARD_CONLLU, lines_of

BIST = "training_configs/bist.jsonnet"
FAST = "data_loader+: {batch_size: 2}, trainer+: {num_epochs: 40,"
FAST += "callbacks: [{type: 'training_pictures', after: [0, 10, 100]}]},"


@pytest.fixture(scope="module")
def bist(tmp_path_factory):
    return train(BIST, tmp_path_factory.mktemp("bist"), TINY_TREES + FAST)


def trees(archive):
    documents = csdg_allennlp.load(archive).pipe(read_sentences("fixtures/trees.conllu"))
    return [[word.tree_arc.head for word in document[0].words] for document in documents]


def test_evaluate_equals_score(bist, tmp_path, csdg):
    run(
        "allennlp", "evaluate", bist, "fixtures/trees.conllu", "--output-file", tmp_path / "metrics"
    )
    evaluated = json.loads((tmp_path / "metrics").read_text())
    run(
        "allennlp",
        "predict",
        bist,
        "fixtures/trees.conllu",
        "--use-dataset-reader",
        "--output-file",
        tmp_path / "out",
    )
    scored = json.loads(
        csdg("score", "fixtures/trees.conllu", tmp_path / "out", "--trees", "--json")[1]
    )
    assert scored == {key: round(evaluated[key], 2) for key in ("UAS", "LAS")}
    assert 80 < scored["UAS"] < 100  # one gold tree is not projective
    assert all(map(is_projective, trees(bist)))


def test_prediction_replaces_the_arcs_and_nothing_else(bist, tmp_path, csdg):
    def without_tree(text):
        return [(cells := line.split("\t"))[:6] + cells[9:] for line in text.split("\n")]

    (tmp_path / "in.conllu").write_text(AWKWARD_CONLLU.replace("\t1\tdep\t", "\t_\t_\t"))
    status, out, _ = csdg("parse", tmp_path / "in.conllu", "--model", bist)
    assert status == 0 and without_tree(out) == without_tree(AWKWARD_CONLLU)
    assert out.count("\t0\troot\t") == 1 and "SYM\t_\t_\t_\t_" not in out
    (sentence,) = conll_records(lines_of(out))
    assert [word.heads for word in sentence.words] == [[word.tree_arc] for word in sentence.words]
    with pytest.raises(InputError, match="needs POS tags"):
        csdg_allennlp.load(bist)(["She", "sings"])


def test_treebanks_vectors_and_crossing_arcs(tmp_path):
    (tmp_path / "vectors").write_text("cat 1 0\nunseen 0.5 2\n")
    changes = FAST + f"vectors:: {{file: '{tmp_path}/vectors', dim: 2}},"
    changes += "train_data_path: {a: $.validation_data_path, b: $.validation_data_path},"
    changes += "validation_data_path: 'fixtures/trees.conllu',"
    changes += "model+: {projective: false, treebank_dim: 4}"
    archive = train(BIST, tmp_path, changes)
    (tmp_path / "vectors").unlink()
    model = open_archive(archive)[0]
    assert model.tags("treebank")[2:] == ["a", "b"]
    row = model.embedder.token_embedder_vectors.weight[model.tags("vectors").index("unseen")]
    assert row.tolist() == [0.5, 2]
    assert not all(map(is_projective, trees(archive)))


def test_the_transformer_config_runs(tmp_path):
    changes = TINY_TREES + "transformer:: 'fixtures/tiny_transformer', " + FAST
    archive = train("training_configs/bist_transformer.jsonnet", tmp_path, changes)
    gold = [
        [word.tree_arc.head for word in s.words] for s in read_sentences("fixtures/trees.conllu")
    ]
    right = [
        a == b
        for pair in zip(gold, trees(archive), strict=True)
        for a, b in zip(*pair, strict=True)
    ]
    assert metrics_of(archive)["best_validation_UAS"] == pytest.approx(
        100 * sum(right) / len(right)
    )
    assert sum(right) > 0.6 * len(right)


@pytest.mark.parametrize("name", ["bist", "tiny"])
def test_plots(name, request, tmp_path, csdg, monkeypatch):
    monkeypatch.setattr("matplotlib.font_manager.findSystemFonts", list)
    folder = request.getfixturevalue(name).parent
    status, _, err = csdg("plot", folder, "-o", tmp_path)
    names = ["arc_scores", "curves", "label_confusion", "pos_embeddings", "relations"]
    assert status == 0 and sorted(path.stem for path in tmp_path.glob("*.png")) == names
    assert ("fonts-noto-cjk" in err) == (name == "tiny")
    assert [one["sentences"] for one in snapshots(folder)] == {
        "bist": [0, 10, 100],
        "tiny": [0, 200],
    }[name]
