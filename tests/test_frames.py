"""Frames, on small graphs written for the purpose."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from opencc import OpenCC

from csdg_allennlp import Arc, InputError, Sentence, Word


def graph(text):
    """From `form/POS/head+label[,head+label]` words."""
    words = []
    for number, entry in enumerate(text.split(), 1):
        form, pos, arcs = entry.split("/")
        heads = [Arc(int(arc[0]), arc[1:]) for arc in arcs.split(",")]
        words.append(Word(number, form, pos=pos, heads=heads))
    return Sentence.from_words(words)


def summary(sentence):
    return "; ".join(
        f"{'¬' * frame.negated}{frame.predicate.form} "
        + " ".join(f"{role.label}{'*' * role.inferred}={role.text}" for role in frame.roles)
        for frame in sentence.frames
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "他/PN/5Agt 在/P/3mPrep 院子/NN/5Loc 里/LC/3mRang 跑/VV/0Root 。/PU/5mPunc",
            "跑 Agt=他 Loc=院子里",
        ),
        ("猫/NN/4Agt 和/CC/3mConj 狗/NN/1eCoo 跑/VV/0Root", "跑 Agt=猫 Agt=狗"),
        (
            "买/VV/0Root 茶/NN/6eCoo 、/PU/2mPunc 酒/NN/6eCoo 和/CC/4mConj 糖/NN/1Pat",
            "买 Pat=茶 Pat=酒 Pat=糖",
        ),
        (
            "她/PN/2Agt 画/VV/4rProd 的/DEC/2mAux 马/NN/5Exp 美/VA/0Root",
            "画 Agt=她 Prod=马; 美 Exp=她画的马",
        ),
        (
            "我/PN/2Aft 知道/VV/0Root ，/PU/2mPunc 他/PN/5Agt 走/VV/2dCont",
            "知道 Aft=我 Cont=他走; 走 Agt=他",
        ),
        ("他/PN/4Agt 把/BA/3mPrep 门/NN/4Pat 关/VV/0Root", "关 Agt=他 Pat=门"),
        ("门/NN/4Pat 被/LB/3mPrep 他/PN/4Agt 关/VV/0Root", "关 Pat=门 Agt=他"),
        (
            "贼/NN/3Pat 被/SB/3mPrep 抓/VV/0Root 后/LC/3mTime 认罪/VV/3eSucc",
            "抓 Pat=贼; 认罪 Agt*=贼",
        ),
        ("他/PN/2Agt 出门/VV/0Root 被/SB/4mPrep 撞/VV/2eSucc", "出门 Agt=他; 撞 Pat*=他"),
        ("他/PN/2Agt 派/VV/0Root 我/PN/2Datv 去/VV/2ePurp", "派 Agt=他 Datv=我; 去 Agt*=我"),
        (
            "他/PN/2Agt 去/VV/0Root 店/NN/2Lfin 买/VV/2ePurp 米/NN/4Pat",
            "去 Agt=他 Lfin=店; 买 Agt*=他 Pat=米",
        ),
        (
            "厂/NN/2Aft 打算/VV/0Root 招/VV/2dCont 人/NN/3Pat",
            "打算 Aft=厂 Cont=招人; 招 Agt*=厂 Pat=人",
        ),
        ("厂/NN/2Desc 决定/VV/0Root 搬/VV/2dCont", "决定 Agt*=厂 Cont=搬; 搬 Agt*=厂"),
        ("他/PN/2Aft 看见/VV/0Root 下雨/VV/2dCont", "看见 Aft=他 Cont=下雨; 下雨 "),
        (
            "厂/NN/2Agt 造/VV/0Root 和/CC/4mConj 卖/VV/2eCoo 车/NN/4Pat",
            "造 Agt=厂 Pat*=车; 卖 Agt*=厂 Pat=车",
        ),
        ("他/PN/2Exp 病/VV/4eCau 没/AD/4mNeg 来/VV/0Root", "病 Exp=他; ¬来 Exp*=他"),
        ("不/AD/2mNeg 能/VV/4mMod 不/AD/4mNeg 去/VV/0Root", "去 "),
        (
            "看/VV/0Root 法/NN/1Cont （/PU/5mPunc “/PU/5mPunc 新法/NN/2eEqu"
            " ”/PU/5mPunc ）/PU/5mPunc 。/PU/1mPunc",
            "看 Cont=法（“新法”）",
        ),
        (
            "看/VV/0Root “/PU/4mPunc 《/PU/4mPunc 家/NR/7Nmod 》/PU/4mPunc ”/PU/4mPunc 剧/NN/1Cont",
            "看 Cont=“《家》”剧",
        ),
        ("无法/VV/2mMod 去/VV/0Root", "¬去 "),
        ("厂/NN/2Aft 预备/VV/0Root 搬/VV/2dCont", "预备 Aft=厂 Cont=搬; 搬 Agt*=厂"),
        ("读/VV/0Root 《/PU/3mPunc 家/NR/1Cont 》/PU/3mPunc", "读 Cont=家"),
        ("读/VV/0Root “/PU/3mPunc 新/JJ/5Desc ”/PU/3mPunc 书/NN/1Cont", "读 Cont=“新”书"),
        ("学/VV/0Root 垃圾/NN/3Pat 分类/NN/4Desc 知识/NN/1Cont", "学 Cont=垃圾分类知识"),
    ],
)
@pytest.mark.parametrize("script", ["t2s", "s2tw"])
def test_roles(text, expected, script):
    convert = OpenCC(script).convert
    assert summary(graph(convert(text))) == convert(expected)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("不/AD/2mNeg 常/AD/3mFreq 来/VV/0Root", "¬来"),
        ("不/AD/2mNeg 很/AD/3mDegr 甜/VA/0Root", "¬甜"),
        ("从未/AD/2mTime 来/VV/0Root", "¬来"),
        ("不得不/AD/2mNeg 来/VV/0Root", "来"),
        ("搬/VV/0Root 不/AD/3mNeg 动/VV/1Cons", "¬搬"),
        ("听不懂/VV/0Root", "¬听不懂"),
        ("忍不住/VV/0Root", "忍不住"),
        ("能/VV/4mMod 不/AD/3mNeg 能/VV/4mMod 来/VV/0Root", "来 permitted"),
        ("不得/VV/2mMod 砍/VV/0Root 、/PU/2mPunc 烧/VV/2eCoo", "¬砍 required; ¬烧 required"),
        (
            "别/AD/2mNeg 推/VV/5eCoo 挤/VV/5eCoo 或/CC/5mConj 跑/VV/0Root",
            "¬推 required; ¬挤 required; ¬跑 required",
        ),
        ("不/AD/2mNeg 吃/VV/0Root ，/PU/2mPunc 喝/VV/2eCoo", "¬吃; 喝"),
        ("不/AD/2mNeg 吃/VV/0Root 可以/VV/4mMod 喝/VV/2eCoo", "¬吃; 喝 permitted"),
        ("拒绝/VV/0Root 签字/VV/1dCont", "拒绝; ¬签字 possible"),
        ("没/AD/2mNeg 拒绝/VV/0Root 签字/VV/2dCont", "¬拒绝; 签字 possible"),
        ("不/AD/2mNeg 想/VV/0Root 签字/VV/2dCont", "¬想; ¬签字 possible"),
        ("决定/VV/0Root 放弃/VV/1dCont 上诉/VV/2dCont", "决定; 放弃 possible; ¬上诉 possible"),
        ("不/AD/2mNeg 知道/VV/0Root 下雨/VV/2dCont", "¬知道; 下雨"),
        ("禁止/VV/0Root 吸烟/VV/1dCont", "禁止; ¬吸烟 required"),
        ("不/AD/2mNeg 允许/VV/0Root 吸烟/VV/2dCont", "¬允许; ¬吸烟 required"),
        ("不/AD/2mNeg 需要/VV/0Root 排队/VV/2dCont", "¬需要; ¬排队 permitted"),
        ("不必/AD/2mMod 排队/VV/0Root", "¬排队 permitted"),
        ("不/AD/2mNeg 可以/VV/3mMod 插队/VV/0Root", "¬插队 required"),
        ("不/AD/2mNeg 能/VV/3mMod 走/VV/0Root", "¬走"),
        ("下雨/VV/3eSupp 将/AD/3mTime 停工/VV/0Root", "下雨 possible; 停工 possible"),
    ],
)
@pytest.mark.parametrize("script", ["t2s", "s2tw"])
def test_the_rules_for_negation_and_modality(text, expected, script):
    convert = OpenCC(script).convert
    found = (
        f"{'¬' * f.negated}{f.predicate.form} {f.modality}" for f in graph(convert(text)).frames
    )
    assert "; ".join(found).replace(" fact", "") == convert(expected)


def test_an_event_layer_takes_the_place_of_the_rules():
    sentence = graph(
        "车/NN/3Loc 里/LC/1mRang 拒绝/VV/0Root 修理/NN/3Cont 跑/VV/3eSucc 马/NN/5Agt 牛/NN/6eCoo"
    )
    car, _, refuses, repairs, _, horse, _ = sentence.words
    refuses.event, repairs.event, repairs.negated = "fact", "required", True
    car.understood, horse.understood = (Arc(4, "Pat", 0.9, 0.7),), (Arc(4, "Agt"),)
    sentence.marks_events = True
    assert summary(sentence) == "拒绝 Loc=车里 Cont=修理; ¬修理 Pat*=车 Agt*=马 Agt*=牛"
    frame = sentence.frames[1]
    assert (frame.modality, frame.roles[0].confidence) == ("required", 0.7)


def test_modals_relations_types_and_confidence():
    sentence = graph("下雨/VV/5eCond 猫/NN/5Agt 不/AD/4mNeg 会/VV/5mMod 来/VV/0Root 吃/VV/5ePurp")
    sentence.words[1].knowledge = "B-animal"
    sentence.words[1].heads, sentence.words[5].heads = (
        [Arc(5, "Agt", 1, 0.9)],
        [Arc(5, "ePurp", 0.5, 0.4)],
    )
    rains, comes, eats = sentence.frames
    assert (comes.negated, [word.form for word in comes.modals]) == (True, ["会"])
    assert [one[:2] for one in comes.relations] == [("eCond", rains), ("ePurp", eats)]
    assert comes.roles == [("Agt", "猫", 2, 3, sentence.words[1], "animal", 0.9, False)]
    assert eats.roles[0].confidence == pytest.approx(0.9 * 0.5 * 0.8)


def test_a_word_that_only_starts_with_a_name_has_no_type():
    sentence = graph("日本人/NN/2Agt 访问/VV/0Root 中美/NR/2Cont")
    sentence.names = [(0, 2, "place"), (5, 6, "place"), (6, 7, "place")]
    assert [role.entity_type for role in sentence.frames[0].roles] == [None, "place"]
    assert sentence._repr_html_().count(">place<") == 3


LABELS = st.sampled_from("Root Agt Pat rPat dCont eCoo eSucc eCau mPrep mPunc mNeg d r".split())
ARCS = st.lists(st.builds(Arc, st.integers(0, 5), LABELS), max_size=2)
WORDS = st.tuples(st.sampled_from("请想被“”，猫"), st.sampled_from(["VV", "NN", None]), ARCS)


@given(st.lists(WORDS, min_size=5, max_size=5))
def test_any_graph_gives_roles_that_lie_in_its_text(entries):
    words = [Word(n, form, pos=pos, heads=arcs) for n, (form, pos, arcs) in enumerate(entries, 1)]
    sentence = Sentence.from_words(words)
    for frame in sentence.frames:
        assert len({role.head.id for role in frame.roles}) == len(frame.roles)
        for role in frame.roles:
            assert sentence.text[role.start : role.end] == role.text
            assert role.start <= role.head.start < role.end and role.head is not frame.predicate


@pytest.mark.parametrize(
    ("text", "name", "expected"),
    [
        (
            "省/NN/2Nmod 水/NN/5Agt 和/CC/4mConj 电局/NN/2eCoo 说/VV/0Root",
            "水和电局",
            "说 Agt=省水和电局",
        ),
        (
            "猫/NN/5Agt 和/CC/3mConj 狗/NN/1eCoo 店/NN/5mAux 开/VV/0Root",
            "狗店",
            "开 Agt=猫 Agt=狗店",
        ),
        (
            "读/VV/0Root 《/PU/3mPunc 猫/NN/1Cont 与/CC/5mConj 狗/NN/3eCoo 》/PU/5mPunc",
            "《猫与狗》",
            "读 Cont=猫与狗",
        ),
        ("读/VV/0Root 猫/NN/3Agt 来/VV/1dCont", "猫来", "读 Cont=猫来; 来 Agt=猫"),
    ],
)
def test_a_role_holds_all_of_a_name_and_holds_it_once(text, name, expected):
    sentence = graph(text)
    start = sentence.text.index(name)
    sentence.names = [(start, start + len(name), "organization")]
    assert summary(sentence) == expected


@pytest.mark.parametrize(
    ("words", "text", "expected"),
    [
        (
            "第三/OD/2Seq 條/M/3Qp 甲方/NN/4Agt 付款/VV/0Root",
            "第三條\u3000甲方付款",
            "付款 Agt=甲方",
        ),
        ("第3/OD/2Seq 章/M/4Exp 甲方/NN/4Agt 付款/VV/0Root", "第3章 甲方付款", "付款 Agt=甲方"),
        ("第三/OD/2Seq 条/M/3Qp 鱼/NN/4Exp 跑/VV/0Root", "第三条鱼跑", "跑 Exp=第三条鱼"),
    ],
)
def test_the_number_of_an_article_is_in_no_role(words, text, expected):
    assert summary(Sentence.from_words(graph(words).words, text)) == expected


def test_a_range_of_time_keeps_its_two_ends():
    sentence = graph("三/NT/4Tini 至/CC/3mPrep 五月/NT/4Tfin 休息/VV/0Root")
    sentence.names = [(0, 4, "time")]
    assert summary(sentence) == "休息 Tini=三 Tfin=五月"


def test_a_sentence_with_too_many_roles_is_refused():
    nouns = [Word(n, "猫", pos="NN", heads=[Arc(1, "eCoo")]) for n in range(1, 501)]
    verbs = [Word(n, "跑", pos="VV", heads=[Arc(501, "eCoo")]) for n in range(501, 1001)]
    nouns[0].heads, verbs[0].heads = [Arc(501, "Agt")], [Arc(0, "Root")]
    with pytest.raises(InputError, match="over 5,000 roles"):
        len(Sentence.from_words(nouns + verbs).frames)
