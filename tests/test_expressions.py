"""Times, money and percentages, from words as a good segmenter gives them."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from opencc import OpenCC

from csdg_allennlp import Sentence, Word
from csdg_allennlp.rules import expressions

KINDS = {"t": "time", "m": "money", "p": "percent"}


@pytest.mark.parametrize("script", ["t2s", "s2tw"])
@pytest.mark.parametrize(
    "marked",
    [
        "会议 于 t[2031年 6月 9日 下午 三点半] 开始",
        "t[去年 第三 季度] 营收 m[12.5亿 元] ， 增长 p[８．４％]",
        "t[上 世纪 八十年代 末] 和 t[1970年代] 不同",
        "t[2026-11-02] 和 t[09:45] 都 行",
        "t[下 周二 晚上] 或 t[星期天] 见",
        "等 了 t[两 个 半 小时] ， 又 过 了 t[第三 天]",
        "t[4 - 6月] 跌 了 p[百分之三点五] ， 即 p[2 个 百分点]",
        "涨 p[3%] - p[5%] ， 或 p[10 至 15%]",
        "花 了 m[$ 1,200] 和 m[三百多 欧元]",
        "每股 m[-0.3 元] ， 跌幅 p[−2%]",
        "罚款 m[人民币 5万 元] ， 找 回 m[三 块 五 毛]",
        "才 m[20 块] ， 买 了 三 块 蛋糕",
        "t[八点/NT] 出发 ， 提 了 三 点 意见",
        "坐 5 号 线 去 三元桥",
        "一元/JJ 方程 十分 难",
        "以 21:19 获胜",
        "她 21:19 险胜 ， 按 1:20 稀释 ， 比例 为 1:30",
        "t[14:30] 开始 ， t[21:19] 结束",
        "合计 m[人民币 肆万 柒仟 元 整] ， 另 付 m[陆佰圆/NR]",
        "亏 了 m[好几 万 元] ， 赔 m[近 千 元] ， 去 陆家嘴 参加",
        "t[15 日 内] 答复 ， t[6月 2日 早间] 公告 ， t[三 天 之 内] 到",
        "t[今天] 上午饭 ， 目前 没有",
        "t[正月 初一] 、 t[五月 初五] 到 t[腊月 二十三] ， t[3月 初] 一 个 人",
        "t[明年 春天] 再 来 ， 千万 别 忘",
    ],
)
def test_expressions(marked, script):
    words, expected, length = [], [], 0
    for token in OpenCC(script).convert(marked).split():
        kind, form, pos, closed = re.fullmatch(
            r"(?:(.)\[)?(.+?)(?:/([A-Z]+))?(\])?", token
        ).groups()
        if kind:
            start, open_kind = length, KINDS[kind]
        words.append(Word(len(words) + 1, form, length, length := length + len(form), pos))
        if closed:
            expected.append((start, length, open_kind))
    sentence = Sentence("".join(word.form for word in words), words)
    assert list(expressions.expression_spans(sentence)) == expected


PARTS = [expressions._MONEY, expressions._PERCENT, expressions._DURATION, expressions._TIME_PART]


@pytest.mark.parametrize("pattern", PARTS, ids=["money", "percent", "duration", "time"])
@settings(max_examples=300)
@given(data=st.data())
def test_the_shortcut_knows_every_first_character(pattern, data):
    assert data.draw(st.from_regex(pattern, fullmatch=True))[0] in expressions._MAY_START
