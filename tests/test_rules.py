"""The rules that overrule a model's words and names, on scores that are wrong on purpose."""

import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from csdg_allennlp import Sentence, Word
from csdg_allennlp.rules.names import parting_dots, whole_names
from csdg_allennlp.rules.words import WordRules
from csdg_allennlp.text.segmentation import unit_spans, word_ranges

KINDS = {"h": "human", "o": "organization", "p": "place", "w": "literary_work", "d": "drug"}


def ruled_words(text, starts):
    units = unit_spans(text)
    logits = np.array([1.0 if starts(start) else -1.0 for start, _ in units])
    WordRules().apply(text, units, logits)
    spans = [(units[first][0], units[stop - 1][1]) for first, stop in word_ranges(logits > 0, [])]
    return [Word(number, text[a:b], a, b) for number, (a, b) in enumerate(spans, 1)]


@pytest.mark.parametrize(
    ("guess", "expected"),
    [
        ("降 至 - 7 . 5 度", "降 至 -7.5 度"),
        ("（ + 2 % ）", "（ +2% ）"),
        ("5 万 - 8 万", "5 万 - 8 万"),
        ("收益 - 4 %", "收益 -4%"),
        ("為 - 4 度", "為 -4 度"),
        ("歼 - 20 起飞", "歼 - 20 起飞"),
        ("得 87，105，110 分", "得 87 ， 105 ， 110 分"),
        ("付 1 ， 250 元 给 3 ， 000 人", "付 1，250 元 给 3，000 人"),
        ("比分 3 -1", "比分 3 - 1"),
        ("比分 3-1", "比分 3-1"),
        ("A/ B 两组", "A / B 两组"),
        ("5 mg / kg", "5mg/kg"),
        ("拨 400 - 123 - 4567吧", "拨 400-123-4567 吧"),
        ("T . S .艾略特", "T.S. 艾略特"),
        ("T . S .Eliot", "T.S. Eliot"),
        ("U . S . A 队", "U.S.A 队"),
        ("“ 人 ”字形", "“ 人 ” 字形"),
        ("约 3 / 4 人", "约 3/4 人"),
        ("取 2 . 5e - 4 时", "取 2.5e-4 时"),
        ("自 2031 - 07 起", "自 2031-07 起"),
        ("自 09 - 07 - 2031 起", "自 09-07-2031 起"),
        ("自 2031 - 07 - 09T08 : 15 + 08 : 00 起", "自 2031-07-09T08:15+08:00 起"),
        ("见 a . cn / 新闻 ? q = 天 气 。", "见 a.cn/新闻?q=天气 。"),
        ("见 a . org / wiki / 长 江 ， 好", "见 a.org/wiki/长江 ， 好"),
        ("见 a . cn / 了解 详情", "见 a.cn/ 了解 详情"),
        ("约翰 · F . 肯", "约翰·F.肯"),
    ],
)
def test_words(guess, expected):
    starts = np.cumsum([0, *map(len, guess.split())])
    words = ruled_words(guess.replace(" ", ""), lambda start: start in starts)
    assert [word.form for word in words] == expected.split()


@pytest.mark.parametrize(
    ("words", "votes"),
    [
        ("1355 年 3 月 生", {"dates": 2}),
        ("1355年 3 月 涨 5%", {"dates": 0, "percentages": -1}),
        ("用 Wi - Fi 见 约翰·肯", {"latin_terms": 1, "dotted_names": -1}),
        ("降 至 - 7 度", {"signs": 1}),
        ("见 www . a . cn", {}),  # an address is whole in any corpus
    ],
)
def test_gold_words_vote_on_the_conventions(words, votes):
    text, starts = words.replace(" ", ""), np.cumsum([0, *map(len, words.split())])
    assert dict(WordRules().disputes(text, unit_spans(text), set(starts))) == votes


def test_a_disputed_convention_is_left_to_the_model():
    units = unit_spans(text := "1355年涨3.5%")
    for disputed, expected in (
        ((), "1355年 涨 3.5%"),
        (("dates", "percentages"), "1355 年 涨 3.5 %"),
    ):
        WordRules(disputed).apply(text, units, logits := np.ones(len(units)))
        ranges = word_ranges(logits > 0, [])
        assert [text[units[a][0] : units[b - 1][1]] for a, b in ranges] == expected.split()


def unmarked(marked):
    """From text with `h[names]`, each after its type's letter."""
    text, names = "", []
    for kind, name, plain in re.findall(r"(.)\[(.*?)\]|(.)", marked):
        if kind:
            names.append((len(text), len(text) + len(name), KINDS[kind]))
        text += name or plain
    return text, names


@pytest.mark.parametrize(
    ("found", "expected"),
    [
        ("h[Ada] h[Lovelace]说", "h[Ada Lovelace]说"),
        ("CEO h[Ada] van der Berg-Li说", "CEO h[Ada van der Berg-Li]说"),
        ("Dr. Ian P. h[McKay]说", "Dr. h[Ian P. McKay]说"),
        ("o[Intel] h[Ada]说", "o[Intel] h[Ada]说"),
        ("o[Acme] Steel Works的", "o[Acme Steel Works]的"),
        ("o[Acme] Phone12", "o[Acme] Phone12"),
        ("o[IBM] o[UK]", "o[IBM UK]"),
        ("d[Aspirin] d[Insulin] Plus", "d[Aspirin] d[Insulin] Plus"),
        ("p[New] p[York]、p[Rome]", "p[New York]、p[Rome]"),
        ("h[张三] h[李四] h[Ada]", "h[张三] h[李四] h[Ada]"),
        ("o[AT]&o[T]和o[Disney]+", "o[AT&T]和o[Disney+]"),
        ("见https://o[nasa].gov/a", "见https://nasa.gov/a"),
        ("《p[中国]w[水法》]和p[长江]", "w[《中国水法》]和p[长江]"),
        ("o[《晨报]》", "o[《晨报》]"),
        ("《o[晨报]》", "《o[晨报]》"),
    ],
)
def test_names(found, expected):
    text, names = unmarked(found)
    sentence = Sentence(text, ruled_words(text, lambda start: True))
    assert (text, whole_names(sentence, names)) == unmarked(expected)


@given(st.lists(st.sampled_from([*"猫《》 -.+1", "Ab", "C", " de "]), min_size=1), st.randoms())
def test_whole_names_are_in_order_apart_and_on_units(parts, random):
    text = "猫" + "".join(parts)
    units = unit_spans(text)
    ranges = word_ranges([True, *(random.random() < 0.6 for _ in units[1:])], [])
    kinds = ["human", "place", None]
    names = [(units[a][0], units[b - 1][1], k) for a, b in ranges if (k := random.choice(kinds))]
    sentence = Sentence(text, ruled_words(text, lambda start: random.random() < 0.5))
    whole = whole_names(sentence, names)
    edges = [edge for start, end, _ in whole for edge in (start, end)]
    assert edges == sorted(edges)
    assert set(edges[::2]) <= {start for start, _ in units}
    assert set(edges[1::2]) <= {end for _, end in units}


@pytest.mark.parametrize(
    ("text", "shares", "parted"),
    [
        ("甲·乙", [0.98, 0.01, 0.01], [1]),
        ("甲·乙", [0.9, 0.09, 0.01], []),
        ("甲·乙", [0.39, 0.01, 0.6], []),
        ("五·四", [0.98, 0.01, 0.01], []),
    ],
)
def test_a_dot_parts_words_only_where_no_name_is_likely(text, shares, parted):
    scores, units = np.log([shares] * 3), unit_spans(text)
    assert list(parting_dots(text, units, scores, ["O", "I-human", "I-place"])) == parted
    assert not list(parting_dots(text, units, scores, ["O", "I-drug", "I-place"]))
