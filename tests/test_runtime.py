import itertools
import json
import multiprocessing
import os
import pickle
import shutil
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from opencc import OpenCC

import csdg_allennlp
from csdg_allennlp import InputError
from csdg_allennlp.formats.reading import read_sentences
from csdg_allennlp.runtime.bundle import DEFAULT_MODEL
from csdg_allennlp.scoring import calibration
from tests.support import ROOT, arcs_of, assert_valid_graph, rows, run

TEXTS = [sentence.text for sentence in read_sentences(ROOT / "fixtures/train.conll")]


def forms(document):
    return [word.form for sentence in document for word in sentence.words]


def test_the_default_model_parses_the_papers_example(parser):
    (sentence,) = parser("妈妈用锅熬小米。")
    assert [(word.form, word.pos) for word in sentence.words] == list(
        zip("妈妈 用 锅 熬 小米 。".split(), "NN P NN VV NN PU".split(), strict=True)
    )
    assert sentence.root.form == "熬"
    assert [(w.form, arc.label) for w, arc in sentence.dependents(4)][:2] == [
        ("妈妈", "Agt"),
        ("锅", "Tool"),
    ]
    assert [head.form for head, _ in sentence.heads(2)] == ["锅"]
    assert not sentence.entities  # common nouns are no names
    assert DEFAULT_MODEL.stat().st_size <= 25e6


@pytest.mark.parametrize("script", ["t2s", "s2tw", "s2hk"])
def test_the_default_model_finds_names_and_amounts_in_both_scripts(parser, script):
    convert = OpenCC(script).convert
    text = "去年3月，陈志远在杭州读完《边城》，又向浙江大学捐了20万元，占收入的5%。"
    (sentence,), (plain,) = parser(convert(text)), parser(text)
    expected = "去年3月 time|陈志远 human|杭州 place|《边城》 literary_work|浙江大学 organization"
    found = "|".join(f"{one.text} {one.type}" for one in sentence.entities)
    assert found == convert(f"{expected}|20万元 money|5% percent")
    assert [(w.end, w.pos, w.heads) for w in sentence.words] == [
        (w.end, w.pos, w.heads) for w in plain.words
    ]


def test_it_runs_without_the_training_stack():
    code = "import sys; from csdg_allennlp.apps.cli import main; main(['parse', '--text', '猫']);"
    code += "print({'torch', 'allennlp', 'transformers', 'spacy'} & set(sys.modules))"
    assert run(sys.executable, "-c", code).stdout.endswith("set()\n")


@settings(max_examples=60)
@given(
    st.text("我們愛貓，。a1 \n\t\u200b\u200d\ufeff\x00😀👨𠮷한국")
    | st.text(st.characters(codec="utf-8"))
)
def test_no_character_is_dropped_or_rewritten(parser, text):
    document = parser(text)
    assert "".join(forms(document)) == "".join(text.split())
    for sentence in document:
        assert_valid_graph(sentence)
        assert text[sentence.offset :].startswith(sentence.text)
        assert all(sentence.text[word.start : word.end] == word.form for word in sentence.words)


def test_spaces_and_emoji_part_words(parser):
    assert forms(parser("北 京的冠军👨‍👩‍👧来了"))[:2] == ["北", "京"]
    assert "👨‍👩‍👧" in forms(parser("北京的冠军👨‍👩‍👧来了"))


def test_full_width_parses_as_half_width(parser):
    (half,), (full,) = (
        parser("他在2024年买了3.5公斤ABC。"),
        parser("他在２０２４年买了３．５公斤ＡＢＣ。"),
    )
    assert [(w.end, w.pos, w.heads) for w in half.words] == [
        (w.end, w.pos, w.heads) for w in full.words
    ]


def test_given_words_and_tags_are_used(parser):
    record = {
        "words": ["小", "猫睡", "[SEP]"],
        "pos": ["JJ", "??", None],
        "knowledge": ["B-x", "I-x", "O"],
    }
    (sentence,) = parser(record)
    assert [(w.form, w.knowledge) for w in sentence.words] == [
        ("小", "B-x"),
        ("猫睡", "I-x"),
        ("[SEP]", "O"),
    ]
    assert [word.pos for word in sentence.words][:2] == ["JJ", "??"] and sentence.words[2].pos


def test_a_dictionary_forces_words(tmp_path, parsed):
    (tmp_path / "words").write_bytes("用锅 12 n\r\n\r\n用锅熬\r\n米。\r\n".encode("gb18030"))
    (sentence,) = parsed(
        "--text", "妈妈用锅熬小米。", "--dictionary", tmp_path / "words", "--force-dictionary"
    )
    assert [word["form"] for word in sentence["words"]] == ["妈妈", "用锅熬", "小", "米。"]


def test_results_depend_on_neither_batch_nor_thread(parser):
    texts = [first[:-1] + "，" + second for first, second in itertools.product(TEXTS, TEXTS[:6])]
    alone = [parser(text) for text in texts]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(parser, texts)) == alone
    for together, single in zip(parser.pipe(texts[::-1]), alone[::-1], strict=True):
        assert arcs_of(together[0]) == arcs_of(single[0])
        for word, same in zip(together[0].words, single[0].words, strict=True):
            assert word.heads[0].probability == pytest.approx(same.heads[0].probability, abs=2e-4)


@pytest.mark.parametrize("text", ["猫睡了。", ""])
def test_pipe_streams(parser, text):
    assert next(parser.pipe(itertools.repeat(text))).text == text


def test_a_bad_item_raises_in_its_turn(parser):
    results = parser.pipe(["猫。", "", [], 7])
    assert [len(next(results)) for _ in range(3)] == [1, 0, 0]
    with pytest.raises(InputError):
        next(results)


def test_long_input(parser, parsed):
    endless = "今天我们一起去公园看花" * 300
    assert "".join(one["text"] for one in parsed("--text", endless, "--input", "lines")) == endless
    assert_valid_graph(parser(["小猫"] * 1000)[0])
    with pytest.raises(InputError, match="1,001 words; the limit is 1,000"):
        parser(["猫"] * 1001)
    with pytest.raises(InputError, match="over 10,000 word pieces"):
        parser(["猫" * 10_001])


def test_bad_records_are_reported_and_the_rest_parsed(tmp_path, csdg):
    (tmp_path / "in.jsonl").write_text(
        '{"text": "猫睡了"}\n{oops\n{"text": ""}\n{"words": ["狗"]}\n'
    )
    status, out, err = csdg("parse", tmp_path / "in.jsonl", "--output", "jsonl")
    assert status == 1 and "in.jsonl:2: not JSON" in err
    assert [json.loads(line).get("text") for line in out.splitlines()] == ["猫睡了", None, "", "狗"]
    assert csdg("parse", tmp_path / "in.jsonl", "-o", tmp_path / "in.jsonl")[0] == 1
    assert "{oops" in (tmp_path / "in.jsonl").read_text()


@pytest.mark.parametrize(
    ("kind", "content", "lengths"),
    [
        ("text", "猫睡了。狗跑了。\n\n", [4, 4]),
        ("lines", "猫睡了。狗跑了。\n\n", [8, 0]),
        ("words", "猫睡 了\u3000。\n", [3]),
        ("conll", rows("1 猫 _ _", "2 睡 _ _"), [2]),
    ],
)
def test_input_kinds_from_standard_input(kind, content, lengths):
    out = run("csdg", "parse", "--input", kind, "--output", "jsonl", input=content).stdout
    assert [len(json.loads(line)["words"]) for line in out.splitlines()] == lengths


def test_line_breaks_in_text_cannot_forge_conllu_rows(tmp_path, csdg):
    (tmp_path / "in.jsonl").write_text(
        json.dumps({"text": "猫\n\n1\t狗", "words": list("猫1狗"), "a\n": "\n2"})
    )
    csdg("parse", tmp_path / "in.jsonl", "-o", tmp_path / "out.conllu")
    assert [forms([one]) for one in read_sentences(tmp_path / "out.conllu")] == [["猫", "1", "狗"]]


def test_files_that_are_no_model_are_named(tmp_path):
    with zipfile.ZipFile(tmp_path / "future", "w") as bundle:
        bundle.writestr("manifest.json", '{"format_version": 4}')
    for path, message in [
        (tmp_path / "future", "newer"),
        ("LICENSE", "not a bundle"),
        ("no", "No such"),
    ]:
        with pytest.raises(InputError, match=message):
            csdg_allennlp.load(path)


def test_a_missing_extra_names_its_install_command(csdg, monkeypatch):
    monkeypatch.setitem(sys.modules, "fastapi", None)
    status, _, err = csdg("serve")
    assert status == 1 and 'pip install ".[serve]"' in err


@pytest.mark.parametrize(
    ("word", "text", "kept"),
    [
        ("中国", "这是一个发展中国家。", "国家"),
        ("生产", "学生产生了兴趣。", "学生"),
        ("家长", "专家长期研究它。", "长期"),
    ],
)
def test_a_dictionary_cuts_no_word_that_the_model_is_sure_of(word, text, kept):
    assert kept in forms(csdg_allennlp.load(dictionary=[word])(text))
    assert word in forms(csdg_allennlp.load(dictionary=[word], force_dictionary=True)(text))


def test_a_dictionary_joins_words_and_gives_known_tags(tmp_path):
    (tmp_path / "words").write_text("用锅,3,VV\nNew York时报 20 nz\n")
    with open(tmp_path / "words") as lines:
        parser = csdg_allennlp.load(dictionary=lines)
    found = {word.form: word.pos for word in parser("妈妈用锅熬粥，还看New York时报。")[0].words}
    assert found["用锅"] == "VV" and found["New York时报"] in ("NN", "NR")


def test_unknown_tags_give_way_to_xpos_and_then_to_the_models_own(parser):
    words = "妈妈 用 锅 熬 小米 。".split()

    def graph(**tags):
        return [word.heads for word in parser({"words": words} | tags)[0].words]

    universal, odd = "NOUN ADP NOUN VERB NOUN PUNCT".split(), "NN VV NN NN VV PU".split()
    assert graph(pos=universal) == graph() != graph(pos=odd) == graph(pos=universal, xpos=odd)


def test_pipe_yields_what_came_before_its_source_failed(parser):
    def source():
        yield from TEXTS[:2]
        raise ConnectionError

    results = parser.pipe(source())
    assert [next(results).text for _ in range(2)] == TEXTS[:2]
    with pytest.raises(ConnectionError):
        next(results)


def test_a_parser_travels_to_other_processes(tmp_path):
    model = shutil.copy(DEFAULT_MODEL, tmp_path)
    parser = csdg_allennlp.load(model, dictionary=["用锅熬"])
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.map(parser, TEXTS[:3]) == [parser(text) for text in TEXTS[:3]]
    os.remove(model)
    with pytest.raises(InputError, match="has moved or changed"):
        pickle.loads(pickle.dumps(parser))("猫")


def test_parsing_leaves_no_telemetry(tmp_path):
    own = {k: v for k, v in os.environ.items() if not k.startswith(("ORT_", "XDG_", "CI"))}
    run("csdg", "parse", "--text", "猫", env=own | {"HOME": str(tmp_path)})
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "marked",
    [
        "请看[https://a.org/x_(y)?k=1&z=2]。",
        "写信给[li.na+x@mail.example.cn]吧",
        "共有[3,205,000]人",
        "共有[１２，５００]人",
        "增长[８．５％]左右",
        "截至[2023/11/05]为止",
        "会议[09:15]开始",
        "他生于[1998年]夏天",
        "用[Vue.js]写前端",
        "学习[C#]语言",
        "感染[COVID-19]病毒",
        "球员[迈克尔·乔丹]来了",
        "总统[乔治·W·布什]来了",
        "作家[C.S.]刘易斯的书",
        "纪念[五·一二]地震",
        "利润率为[-3.2%]左右",
        "请拨[021-87654321]咨询",
        "时速[120km/h]以上",
    ],
)
def test_words_that_are_always_whole(parser, marked):
    assert marked[marked.index("[") + 1 : marked.index("]")] in forms(
        parser(marked.replace("[", "").replace("]", ""))
    )


def test_a_middle_dot_outside_a_name_is_a_word(parser):
    (sentence,) = parser("安娜·施密特参加“绿色出行·共建家园”活动")
    assert [form for form in forms([sentence]) if "·" in form] == ["安娜·施密特", "·"]


def test_a_latin_name_is_one_person(parser):
    (sentence,) = parser("首席经济学家Laura Bennett表示，物价还会上涨。")
    assert [(one.text, one.type) for one in sentence.entities] == [("Laura Bennett", "human")]


@pytest.mark.parametrize("aside", ["👍👍", "https://a.org/b"])
def test_emoji_and_addresses_take_no_role(parser, aside):
    (sentence,) = parser(f"吃了烤鸭{aside}")
    assert [role.text for role in sentence.frames[0].roles] == ["烤鸭"]
    assert {arc.label for word in sentence.words[3:] for arc in word.heads} == {"mPunc"}


def test_calibration_recovers_a_known_line():
    generator = np.random.default_rng(0)
    log_odds = generator.normal(1, 2, 20_000)
    is_right = generator.random(20_000) < calibration.sigmoid(0.5 * log_odds - 0.3)
    found = np.column_stack([calibration.sigmoid(log_odds), is_right])
    assert calibration.fit_line(found) == pytest.approx((0.5, -0.3), abs=0.05)
    assert calibration.calibration_error(np.array([[0.9, 1], [0.9, 0], [0.2, 0]])) == pytest.approx(
        1 / 3
    )


def test_a_lexicons_phrases_are_left_to_the_model(tmp_path):
    (tmp_path / "lexicon").write_text("一 900 m\n个 800 q\n一个 700 m\n")
    assert "一个" not in forms(csdg_allennlp.load(dictionary=tmp_path / "lexicon")("买一个苹果"))
    assert "一个" in forms(csdg_allennlp.load(dictionary=["一", "个", "一个"])("买一个苹果"))
