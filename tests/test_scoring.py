import json
import random

import pytest
from udtools import udeval

from csdg_allennlp import Arc
from csdg_allennlp.formats.conll_writing import format_conllu
from csdg_allennlp.formats.reading import read_sentences
from tests.support import DATA, needs_data, rows


@pytest.fixture
def score(csdg, tmp_path):
    def run(gold, predicted, *options):
        (tmp_path / "gold").write_text(gold)
        (tmp_path / "predicted").write_text(predicted)
        status, out, err = csdg(
            "score", tmp_path / "gold", tmp_path / "predicted", "--json", *options
        )
        return err if status else json.loads(out)

    return run


@needs_data
@pytest.mark.parametrize("domain", ["news", "text"])
@pytest.mark.parametrize(
    ("mode", "options"), [("default", []), ("with_punctuation", ["--punctuation"])]
)
def test_scores_equal_the_official_scorers(domain, mode, options, csdg):
    reference = DATA / "semeval16/reference"
    files = DATA / f"semeval16/{domain}.test.conll", reference / f"{domain}.test.predicted.conllu"
    official = json.loads((reference / "official_scores.json").read_text())[domain][mode]
    assert json.loads(csdg("score", *files, "--json", *options)[1]) == official


def test_a_worked_example(score):
    gold = rows("1 猫 2 Agt", "1 猫 3 Agt", "2 去 0 Root", "3 吃 2 ePurp", "4 。 2 mPunc")
    predicted = rows("1 猫 2 Agt", "2 去 0 Root", "3 吃 2 eSucc", "4 。 3 mPunc")
    expected = {"LP": 66.67, "LR": 50, "LF": 57.14, "NLF": 66.67, "LM": 0}
    assert score(gold, predicted) == expected | {
        "UP": 100,
        "UR": 75,
        "UF": 85.71,
        "NUF": 66.67,
        "UM": 0,
    }
    assert score(gold, predicted, "--punctuation")["UP"] == 75


def test_files_of_other_text_are_refused_and_spans_align_words(score):
    gold = rows("1 小猫 2 Agt", "2 睡 0 Root")
    split = rows("1 小 2 Desc", "2 猫 3 Agt", "3 睡 0 Root")
    assert "predicted:1: the words differ" in score(gold, split)
    assert "predicted:1: the text differs" in score(gold, rows("1 狗 0 Root"), "--spans")
    assert "the predicted file ends" in score(gold + gold, gold)
    aligned = score(gold, split, "--spans")
    assert (aligned["LF"], aligned["words"]) == (40, 40)


@pytest.mark.parametrize(
    "path",
    ["fixtures/trees.conllu", pytest.param(DATA / "ud/en_ewt-ud-dev.conllu", marks=needs_data)],
)
def test_tree_scores_equal_the_ud_scorers(path, tmp_path, csdg):
    generator, sentences = random.Random(0), list(read_sentences(path))
    for sentence in sentences:
        root = next(word.id for word in sentence.words if word.tree_arc.head == 0)
        for word in sentence.words:
            head, label, *_ = word.tree_arc
            if head:
                label = generator.choice([label, label + ":x", "obj"])
                word.heads = [Arc(generator.choice([head, head, root]), label)]
    (tmp_path / "predicted").write_text("".join(map(format_conllu, sentences)))
    official = udeval.evaluate(
        *(udeval.load_conllu_file(str(p)) for p in (path, tmp_path / "predicted"))
    )
    ours = json.loads(csdg("score", path, tmp_path / "predicted", "--trees", "--json")[1])
    assert ours == {key: round(100 * official[key].f1, 2) for key in ("UAS", "LAS")}
    assert ours["LAS"] < ours["UAS"] < 100
