"""Where a parse goes wrong: breakdowns, comparisons of two parses, and diagrams of errors."""

import json
import re

import pytest

from tests.support import rows

GOLD = rows("1 猫 2 Agt", "2 吃 0 Root", "3 小 4 Desc", "4 鱼 2 Pat", "5 。 2 mPunc")
GOLD += rows("1 狗 2 Agt", "2 跑 0 Root") + rows("1 鸟 2 Agt", "2 飞 0 Root")
PARSED = GOLD.replace("2\tAgt", "2\tExp", 2).replace("4\tDesc", "1\tDesc")


@pytest.fixture
def files(tmp_path):
    for name, text in ("gold.conll", GOLD), ("parsed.conll", PARSED):
        (tmp_path / name).write_text(text)
    return tmp_path / "gold.conll", tmp_path / "parsed.conll"


def test_breakdowns(csdg, files):
    found = json.loads(csdg("score", *files, "--by", "all", "--json")[1])
    cells = {
        by: {row[by]: (row["gold"], row["predicted"], row["LF"]) for row in found[by]}
        for by in ("label", "length", "distance", "pos")
    }
    assert cells["label"] == {
        "Agt": (3, 1, 50),
        "Root": (3, 3, 100),
        "Desc": (1, 1, 0),
        "Pat": (1, 1, 100),
        "Exp": (0, 2, 0),
    }
    assert list(cells["distance"].items()) == [
        ("root", (3, 3, 100)),
        ("1", (4, 3, 28.57)),
        ("2", (1, 2, 66.67)),
    ]
    assert cells["length"] == {"1-10": (8, 8, found["LF"])} and cells["pos"]["NN"] == (8, 8, 62.5)
    assert found["confusions"] == [{"gold": "Agt", "predicted": "Exp", "count": 2}]
    text = csdg("score", "--by", "label", *files)[1]
    assert re.search(r"(?m)^Agt +3 +1 +100.00 +33.33 +50.00$", text) and "distance" not in text


def test_the_plot_has_each_group(csdg, files, tmp_path):
    assert csdg("score", *files, "-o", tmp_path / "plot.svg")[0] == 0
    picture = (tmp_path / "plot.svg").read_text()
    assert all(text in picture for text in ("Agt (3)", "1-10 (8)", "Agt → Exp"))
    assert ".png" in csdg("score", *files, "-o", tmp_path / "plot.txt")[2]


def test_two_parses_are_compared(csdg, files):
    gold, parsed = files
    gold.write_text(GOLD * 20)
    parsed.write_text(PARSED * 20)
    for key, more in ("LF", []), ("LAS", ["--trees"]):
        out = csdg("score", gold, gold, "--against", parsed, "--json", *more)[1]
        (test,) = json.loads(out)["against"]
        assert test[key] == 100 and test["gain"] == round(100 - test["other"], 2) > 30
        assert test["p"] < 0.001


def test_names_and_events_are_scored_where_the_gold_has_them(csdg, tmp_path):
    def write(name, text, names, negated):
        words = [{"form": "甲", "heads": [{"head": 2, "label": "Agt"}]}]
        words += [{"form": "去", "heads": [{"head": 0, "label": "Root"}]}, {"form": "沪"}]
        words[1] |= {"event": "fact", "negated": negated}
        entities = [{"start": at, "end": at + 1, "type": kind} for at, kind in names]
        (tmp_path / name).write_text(
            json.dumps({"text": text, "words": words, "entities": entities})
        )
        return tmp_path / name

    gold = write("gold.jsonl", "甲 去 沪", [(0, "human"), (4, "place")], True)
    parsed = write("parsed.jsonl", "甲去沪", [(0, "time"), (2, "place")], False)
    found = json.loads(csdg("score", gold, parsed, "--json")[1])
    assert [found[key] for key in ("entities", "predicates", "negated", "roles")] == [
        66.67,
        100,
        0,
        100,
    ]


def test_only_errors_are_drawn_and_the_worst_first(csdg, files):
    def drawn(*more):
        out = csdg("draw", parsed, "--gold", gold, "--format", "html", *more)[1]
        return re.findall("<figcaption[^>]*>(.)", out)

    gold, parsed = files
    for path in files:
        path.write_text("\n\n".join(path.read_text().split("\n\n")[::-1]) + "\n\n")
    assert drawn() == list("鸟狗猫") and drawn("--errors") == list("猫狗")
    assert drawn("--label", "Desc") == drawn("--errors", "--limit", 1) == ["猫"]


def test_gold_with_other_words_is_drawn_below(csdg, files):
    gold, parsed = files
    gold.write_text(GOLD.split("\n\n")[0])
    parsed.write_text(rows("1 猫 2 Agt", "2 吃 0 Root", "3 小鱼 2 Pat", "4 。 2 mPunc"))
    out = csdg("draw", parsed, "--gold", gold, "--errors")[1]
    assert re.findall('data-word="[^>]*>([^<]*)', out) == "猫 吃 小鱼 。 猫 吃 小 鱼 。".split()
    assert re.findall(r"✗ ([A-Z]\w+)", out) == ["Pat"] and out.count("stroke-dasharray") == 2
