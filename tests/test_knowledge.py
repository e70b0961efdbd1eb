import json
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import f1_score, precision_score

import csdg_allennlp
from csdg_allennlp import InputError
from csdg_allennlp.formats.json_format import from_json
from csdg_allennlp.formats.lines import Line
from csdg_allennlp.formats.name_lists import Report
from csdg_allennlp.knowledge import knn
from csdg_allennlp.knowledge.annotator import Annotator
from csdg_allennlp.knowledge.index import KnowledgeIndex, write_index
from csdg_allennlp.knowledge.index_file import pack
from csdg_allennlp.knowledge.matching import longest_matches
from csdg_allennlp.knowledge.sources import source_entries
from csdg_allennlp.knowledge.user_names import index_or_list
from tests.support import ROOT, metrics_of, run

TRIPLES = """实体,属性,值
苹果[水果],标签,食品
苹果[水果],描述,"甜,脆
梨\0,标签,果树
,标签,人物
坏行
"甲,乙",标签,"工具"
香蕉,产地,
"""


def types_in(path, *names):
    index = KnowledgeIndex(path)
    return [index.lookup(name)[1] for name in names]


def test_every_kind_of_source_goes_into_one_index(tmp_path, csdg):
    sources = {
        "triples.csv": TRIPLES,
        "typed": "苹果\tplant\n北京\t\t处所\n昨天\t时间\n\t人类\n",
        "spaced": "New York 处所\n",
        "counts": "狮子 \t 12\r老虎\t3",
        "plain": "ＷＴＯ\nHong Kong\n",
    }
    for name, content in sources.items():
        (tmp_path / name).write_bytes(content.encode("gb18030"))
    (tmp_path / "mapping").write_text("果树\t植物\n")
    paths = [f"{tmp_path / name}{'=动物' * (name == 'counts')}" for name in sources]
    status, _, err = csdg(
        "kb", "build", *paths, "--mapping", tmp_path / "mapping", "-o", tmp_path / "kb"
    )
    assert (
        status == 0
        and "skipped 3 broken rows" in err
        and "triples.csv:6" in err
        and "时间 (1)" in err
    )
    expected = {
        "苹果": ("plant", "food"),
        "梨": ("plant",),
        "甲,乙": ("tool",),
        "香蕉": (),
        "香": None,
    }
    expected |= {
        "北京": ("place",),
        "昨天": ("时间",),
        "newyork": ("place",),
        "老虎": ("animal",),
    }
    expected |= {"wto": (), "hongkong": (), "实体": None}
    assert types_in(tmp_path / "kb", *expected) == list(expected.values())


def test_a_failed_build_keeps_the_old_index(tmp_path, csdg):
    csdg("kb", "build", "fixtures/entities.tsv", "-o", tmp_path / "kb")
    assert csdg("kb", "build", "LICENSE", "missing", "-o", tmp_path / "kb")[0] == 1
    assert types_in(tmp_path / "kb", "猫") == [("animal",)]
    with pytest.raises(InputError, match="not an index"):
        KnowledgeIndex("LICENSE")


@given(st.booleans(), st.lists(st.text('猫,\t" \0[]1标签', max_size=12), max_size=6))
def test_damaged_sources_give_clean_keys(triples, texts):
    lines = [Line("f", *entry) for entry in enumerate(["实体,属性,值"] * triples + texts, 1)]
    try:
        for name, kind in source_entries(lines, {}, Report()):
            assert name and not set(name) & set("\t\0 ") and not set(kind) & set("\t\0 |")
    except InputError as error:
        assert str(error).startswith("f:")


def entries(text):
    lines = [Line("f", *entry) for entry in enumerate(text.split("\n"), 1)]
    return list(source_entries(lines, {}, Report()))


@pytest.mark.parametrize(
    "text",
    [
        "猫,动物\n锅,工具",
        '"猫";"动物"\n"锅";"工具"',
        "My list\n猫\t动物\n锅\t工具",
        "sep=;\n值;属性;实体;备注\n动物;标签;猫;\n工具;标签;锅;好",
    ],
)
def test_sources_as_spreadsheets_save_them(text):
    assert entries(text) == [("猫", "animal"), ("锅", "tool")]


@pytest.mark.parametrize(
    "text",
    [
        "动物\t猫\n工具\t锅",
        "猫,标签,动物\n锅,描述,圆",
        "1,布洛芬\n2,青霉素",
        '["布洛芬", "青霉素"]',
        "药名,厂家,分类\n布洛芬,甲,DRUG",
    ],
)
def test_ambiguous_sources_are_refused(text):
    with pytest.raises(InputError, match="f:1: "):
        entries(text)


@pytest.mark.parametrize("text", ["布洛芬，DRUG", "小米 粮食\n甲\n乙"])
def test_a_row_that_may_have_a_type_is_named(text, tmp_path, csdg):
    (tmp_path / "f").write_text(text)
    status, _, err = csdg("parse", "--text", "猫", "--kb", tmp_path / "f")
    assert status == 1 and "f:1: this may be one name, or a name and a type" in err


@pytest.fixture(scope="module")
def tricky_index(tmp_path_factory):
    names = "世界:place 世界贸易组织:organization 贸易组:tool 的:literary_work 我们:human 你的:food"
    names += " 说:literary_work 喜欢:psychology 个人:human 苹果:food 苹果:plant"
    names += " 梨: 花园:place 花园里:place"
    path = tmp_path_factory.mktemp("kb") / "index"
    write_index((entry.split(":") for entry in names.split()), path)
    return KnowledgeIndex(path)


@pytest.mark.parametrize(
    ("words", "pos", "tags"),
    [
        ("世界 贸易 组织", "NN NN NN", "B-organization I-organization I-organization"),
        ("世界 贸易 组织者", "NN NN NN", "B-place O O"),
        ("我们 说 你 的", "PN VV PN DEG", "O O O O"),
        ("我们 的 你 的", "", "O O O O"),
        ("喜欢 个 人", "VV M NN", "B-psychology O O"),
        ("花园 里 梨 苹果", "n nd n n", "B-place O O B-plant"),
    ],
)
def test_mentions(tricky_index, words, pos, tags):
    sentence = from_json({"words": words.split(), "pos": pos.split() or None})
    assert Annotator(tricky_index).tags([sentence]) == [tags.split()]


@pytest.mark.parametrize(
    ("mode", "asked", "first"),
    [("typer", ["世界", "梨", "苹果"], "B-tool"), ("mixed", ["梨", "苹果"], "B-place")],
)
def test_the_typer_sees_each_name_once(tricky_index, mode, asked, first):
    seen = []
    annotator = Annotator(
        tricky_index, lambda names: seen.extend(names) or ["tool"] * len(names), mode
    )
    sentence = from_json({"words": ["世界", "梨", "苹果", "梨"]})
    for _ in range(2):
        assert annotator.tags([sentence] * 2) == [[first, "B-tool", "B-tool", "B-tool"]] * 2
    assert seen == asked


def test_annotate_changes_column_6_alone(index, csdg):
    before = [line.split("\t") for line in (ROOT / "fixtures/train.conll").read_text().split("\n")]
    after = [
        line.split("\t")
        for line in csdg("annotate", "fixtures/train.conll", "--kb", index)[1].split("\n")
    ]
    assert [row[:5] + row[6:] for row in after] == [row[:5] + row[6:] for row in before]
    assert [row[5] for row in after[:6]] == ["B-human", "O", "B-tool", "O", "B-food", "O"]
    assert (
        "trees.conllu:3: column 6 holds features"
        in csdg("annotate", "fixtures/trees.conllu", "--kb", index)[2]
    )


def test_knn_votes():
    templates = knn.Templates(
        np.array([[0.0], [1], [2], [10], [11]]), np.array([0, 1, 1, 2, 3]), 3, 2
    )
    assert templates.classify(np.array([[0.1], [12]])).tolist() == [1, knn.outcome_of("others")]
    assert knn.vote(np.array([[4, 2, 2, 4]]), 4, 1).tolist() == [4]


def test_typing_metrics_equal_scikit_learns():
    gold, predicted = np.random.default_rng(0).integers(0, [[6], [8]], (2, 200))
    metrics = knn.typing_metrics(knn.confusion(gold, predicted))
    assert metrics["macro_f1"] == pytest.approx(f1_score(gold, predicted, average="macro"))
    assert metrics["micro_f1"] == pytest.approx(f1_score(gold, predicted, average="micro"))
    assert metrics["macro_precision"] == pytest.approx(
        precision_score(gold, predicted, average="macro")
    )


def test_no_name_is_in_two_parts(typer):
    from csdg_allennlp.plugin.archives import open_archive

    reader = open_archive(typer)[1]
    parts = [
        reader.pairs(f"fixtures/entities.tsv#{p}") for p in ("train", "templates", "dev", "test")
    ]
    whole = reader.pairs("fixtures/entities.tsv")
    assert sum(map(len, parts)) == len(whole)
    assert sum(len(dict(part)) for part in parts) == len(dict(whole))


def test_the_typer_through_the_commands(typer, index, tmp_path, csdg):
    run(
        "allennlp",
        "evaluate",
        typer,
        "fixtures/entities.tsv",
        "--output-file",
        tmp_path / "metrics",
    )
    macro_f1 = json.loads((tmp_path / "metrics").read_text())["macro_f1"]
    assert (
        macro_f1 == pytest.approx(metrics_of(typer)["best_validation_macro_f1"]) and macro_f1 > 0.5
    )
    (tmp_path / "in").write_text('{"name": "医生"}\n{}\n{"name": "中午"}\n')
    run("allennlp", "predict", typer, tmp_path / "in", "--output-file", tmp_path / "out")
    results = [json.loads(line) for line in (tmp_path / "out").read_text().splitlines()]
    assert [result.get("type") for result in results] == ["human", None, "others"]
    assert (
        "NN\tB-human" in csdg("annotate", "fixtures/dev.conll", "--kb", index, "--typer", typer)[1]
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("用锅 3 n", [("用锅", "")]),
        ("用锅,3,n", [("用锅", "")]),
        ('"用锅\n"\n小米', [("用锅", ""), ("小米", "")]),
        ("New York时报 20 nz", [("newyork时报", "")]),
        ("甲\n小米,food\n乙", [("甲", ""), ("小米", "food"), ("乙", "")]),
        ("小米 粮食\n布洛芬  DRUG", [("小米", "粮食"), ("布洛芬", "DRUG")]),
        ("id,name\n1,布洛芬", [("布洛芬", "")]),
        ("药名,分类\n布洛芬,DRUG", [("布洛芬", "DRUG")]),
        ("序号\t类型\t名称\n1\tDRUG\t布洛芬", [("布洛芬", "DRUG")]),
        ("药名 分类\n布洛芬 DRUG", [("布洛芬", "DRUG")]),
        ("故宫\t5A景区", [("故宫", "5A景区")]),
        ("名称,类型\n李白,人物\n长安,地点", [("李白", "human"), ("长安", "place")]),
        (
            "甲\niPhone 15\n你好，世界\t\n乙",
            [(n, "") for n in ("甲", "iphone15", "你好,世界", "乙")],
        ),
        ('实体,属性,值\n甲,描述,"一行\n乙,标签,""人物""\n三行"\n甲,标签,地点', [("甲", "place")]),
    ],
)
def test_names_are_told_from_their_columns(text, expected):
    assert entries(text) == expected


def test_a_default_type_goes_to_the_untyped_rows(tmp_path, csdg):
    (tmp_path / "f").write_text("猫\n锅\t工具\n碗\t工具\n")
    assert "broken" not in csdg("kb", "build", f"{tmp_path}/f=animal", "-o", tmp_path / "kb")[2]
    assert types_in(tmp_path / "kb", "猫", "锅") == [("animal",), ("tool",)]


def test_any_damage_to_an_index_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr("csdg_allennlp.knowledge.index_file._KEY_BYTES_IN_A_TRIE", 300)
    names, path = [chr(0x4E00 + n) + "名" for n in range(80)], tmp_path / "索引"
    write_index(((name, "tool") for name in names), path)
    assert types_in(path, *names, "无") == [("tool",)] * 80 + [None]
    whole = path.read_bytes()
    flips = [
        whole[:at] + bytes([whole[at] ^ 4]) + whole[at + 1 :] for at in range(0, len(whole), 37)
    ]
    for damaged in [*flips, whole[:-8], whole[:20], b""]:
        with pytest.raises(InputError, match=r"damaged|not an index|newer"):
            index = KnowledgeIndex(damaged)
            list(map(index.lookup, names))


@pytest.mark.parametrize("entry", ["理想汽车", "理想汽車"])
@pytest.mark.parametrize("written", ["理想汽车", "理想汽車"])
def test_every_list_matches_in_either_script(entry, written, tmp_path):
    (tmp_path / "names").write_text(f"{entry}\tbrand\n")
    text = f"他的{written}很快。"
    assert (2, 6, "brand") in csdg_allennlp.load(kb=tmp_path / "names")(text)[0].names
    words = csdg_allennlp.load(dictionary=[f"的{entry}"], force_dictionary=True)(text)[0].words
    assert words[1].form == f"的{written}"
    annotator = Annotator(KnowledgeIndex(index_or_list(tmp_path / "names")))
    tags = annotator.tags([from_json({"words": [written[:2], written[2:], "快"]})])
    assert tags == [["B-brand", "I-brand", "O"]]


def test_an_earlier_index_keeps_its_traditional_names():
    index = KnowledgeIndex(b"".join(pack(["汽車\tvehicle"])[0]))
    assert index.lookup("汽車") == (True, ("vehicle",))


@given(st.text("ab", max_size=8), st.sets(st.text("ab", min_size=1, max_size=3), min_size=1))
def test_the_matcher_takes_the_leftmost_longest_entries(text, entries):
    def look(first, stop):
        return any(one.startswith(text[first:stop]) for one in entries), text[first:stop] in entries

    longest_first = "|".join(sorted(entries, key=len, reverse=True))
    expected = [match.span() for match in re.finditer(longest_first, text)]
    assert [match[:2] for match in longest_matches(len(text), look)] == expected
