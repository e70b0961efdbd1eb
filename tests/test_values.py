"""The values of times, sums of money and percentages."""

from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st
from opencc import OpenCC

from csdg_allennlp.doc.numerals import number_of
from csdg_allennlp.doc.values import VALUED_TYPES, value_of

TODAY = date(2024, 1, 3)  # a Wednesday


def cases(text):
    return [
        entry.strip().rsplit(" ", 1)
        for entry in text.replace("\n", ";").split(";")
        if entry.strip()
    ]


def spelled(number):
    """In Chinese numerals, by the school rule."""
    for unit, size in ("亿", 10**8), ("万", 10**4), ("千", 1000), ("百", 100), ("十", 10):
        if number >= size:
            times, rest = divmod(number, size)
            return (
                spelled(times) + unit + ("零" * (rest < size // 10) + spelled(rest) if rest else "")
            )
    return "零一二三四五六七八九"[number]


@given(st.integers(0, 10**13))
def test_any_whole_number_reads_back(number):
    assert number_of(spelled(number)) == number_of(f"{number:,}") == number


@pytest.mark.parametrize(
    ("text", "expected"),
    cases(
        """12.5亿元 1250000000,CNY; $1,200 1200,USD; 三万五欧元 35000,EUR
        1亿2000万港元 120000000,HKD; 人民币肆万柒仟元整 47000,CNY; 三块五毛 3.5,CNY
        五毛钱 0.5,CNY; -0.3元 -0.3,CNY; 50美分 0.5,USD; 新台币３００元 300,TWD
        2.1万亿日元 2100000000000,JPY; 三点五亿英镑 350000000,GBP; 8比索 8,None
        近万元 None,CNY; 300多万美元 None,USD; 三四万元 None,CNY; 5-8万元 None,CNY
        数百元 None,CNY"""
    ),
)
def test_money(text, expected):
    for own in text, OpenCC("s2tw").convert(text):
        assert ",".join(map(str, value_of(own, "money", None))) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    cases(
        """12.5% 12.5; −2% -2; 百分之三点五 3.5; 3‰ 0.3; 千分之五 0.5; 2个百分点 2
        10至15% None; ±1% None"""
    ),
)
def test_percent(text, expected):
    assert str(value_of(text, "percent", None)[0]) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    cases(
        """2019年3月5日 2019-03-05; 二〇二三年八月 2023-08; 2019年 2019; 2023/11/05 2023-11-05
        2031-07 2031-07; 2024年6月9日下午三点半 2024-06-09T15:30
        2025-03-18 09:05:07 2025-03-18T09:05:07; 09:45 T09:45; 晚上八点 T20:00
        凌晨2时 T02:00; 中午一点 T13:00; 2019年5月9日早间 2019-05-09; 两年 P2Y; 三个月 P3M
        两个半小时 PT2.5H; 一年半 P1.5Y; 半天 P0.5D; 30日内 P30D; 十五分钟 PT15M; 三点 None
        去年 None; 8月5日 None; 5日 None; 3月 None; 第三天 None; 几天 None
        2023年2月30日 None; 08年 None; 09-07-2031 None; 2019年初 None; 1970年代 None
        正月初一 None"""
    ),
)
def test_times_without_a_date(text, expected):
    assert str(value_of(text, "time", None)[0]) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    cases(
        """去年 2023; 去年8月 2023-08; 今年8月5日 2024-08-05; 12月30日 2023-12-30
        2月1日 2024-02-01; 昨天 2024-01-02; 大前天 2023-12-31; 今晚八点 2024-01-03T20:00
        上个月 2023-12; 本月20日 2024-01-20; 30日 2023-12-30; 5日 2024-01-05
        上周五 2023-12-29; 下周一 2024-01-08; 周二 None; 当天 None; 2019年3月 2019-03
        两年 P2Y"""
    ),
)
def test_times_with_the_records_date(text, expected):
    assert str(value_of(text, "time", TODAY)[0]) == expected


@given(
    st.text("0159零二十百万亿点半个年月日天元块毛分%-:/. 上午去", max_size=9),
    st.sampled_from(VALUED_TYPES),
)
def test_any_text_gives_a_value_or_none(text, kind):
    value, _ = value_of(text, kind, TODAY)
    assert value is None or isinstance(value, str if kind == "time" else int | float)
