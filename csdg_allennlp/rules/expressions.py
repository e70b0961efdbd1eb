"""Times, sums of money and percentages, which follow from the words by rule."""

import re
from collections.abc import Iterator

from csdg_allennlp.doc.knowledge_tags import TypedSpan
from csdg_allennlp.doc.sentence import Sentence, Word
from csdg_allennlp.rules.words import CLOCK, DATE, SIGN, narrowed

_DIGITS = r"[0-9]+(?:,[0-9]{3}(?![0-9]))*(?:\.[0-9]+)?"
# The numerals of cheques and contracts. 陆 and 参 are common words too, so they start no number.
_CAPITALS = "壹贰叁肆伍柒捌玖拾佰仟"
_NUMERALS = f"零〇○一二两三四五六七八九十百千万亿{_CAPITALS}"
_NUMBER = (
    rf"(?:{_DIGITS} ?|(?:好几|[数几上近])(?=[十百千万亿])|[{_NUMERALS}]"
    r"|[陆参](?=[拾佰仟万亿]))"
    rf"(?:[{_NUMERALS}陆参多余几]|(?<=[万亿千]){_DIGITS}|[点·](?=[{_NUMERALS}]))*+"
)
_TO = "[-−~～—–至到] ?"
_RANGE = rf"(?:{_NUMBER}{_TO})?{_NUMBER}"
_SIGN = f"(?:{SIGN})?"
_CURRENCY = (
    "(?:美|欧|日|港|澳|加|韩|新加坡|新西兰)?[元圆](?:人民币|港币|新台币|整)?|人民币|港币|新?台币"
    "|美金|美分|英镑|(?:瑞士)?法郎|马克|卢布|卢比|泰铢|比索|里拉|块钱|[毛角分]钱"
)
_MONEY = (
    rf"(?:US|HK|NT)?[$¥￥€£] ?{_NUMBER}(?:{_CURRENCY})?"
    rf"|(?:人民币|港币|新台币) ?{_RANGE}(?:[元圆]整?)?"
    rf"|{_SIGN}{_RANGE}(?:[元圆块]{_NUMBER}[角毛](?:{_NUMBER}分)?钱?|{_CURRENCY}"
    r"|块(?=$|[，。！？；,!?]|就|左右|一[斤个份]))"
)
_PERCENT = rf"{_SIGN}{_RANGE}(?:[%‰]|个百分点)|[百千]分之{_NUMBER}"

_YEAR = "(?:公元前?)?(?:[0-9]{4}|[零〇○一二三四五六七八九]{4}) ?(?:年(?!代)度?|财年)"
_SMALL = "(?:[0-9]{1,2} ?|[一二两三四五六七八九十零]{1,3})"
_EDGE = "(?:[初底末]|[上中下]旬)?"
# One after another, these make one expression: 去年 3月 5日 下午 三点半.
_TIME_PART = "|".join(
    (
        f"{DATE}(?: (?=[0-9]+[:：]))?",
        CLOCK,
        rf"(?:{_YEAR}|大?[今明去前后当同次翌本]年|年(?=[初底末])){_EDGE}",
        rf"(?:(?:公元前?)?{_SMALL}|[上本下]个?)世纪(?:[初末]期?|中[期叶])?|[0-9〇二三四五六七八九十]{{2,4}}年代[初末]?",
        "(?:[正腊]|十?[一二三四五六七八九十])月初[一二三四五六七八九十]日?",
        "[正腊]月(?:(?:二?十|廿)[一二三四五六七八九]?|三十)日?",
        rf"(?:(?:{_SMALL}{_TO})?{_SMALL}月份?|[元正腊本当上下同次]月|[上下这]个月|月(?=[初底末])){_EDGE}",
        "(?:第?[一二三四1-4]|[上下本])季度|[上下]半年|(?<=年)[春夏秋冬][天季]?",
        rf"(?:{_SMALL}{_TO})?{_SMALL}[日号]",
        "(?:[上下本这]个?)?(?:周|星期|礼拜)[一二三四五六日天末]|[上下本这]个?(?:周|星期)",
        "大?[今明昨前后当]天|[今明昨前当次翌]日|[今明昨当][晚早晨夜]",
        "凌晨|清晨|早[晨上间]|午[间后]|夜[间里]|[上中下]午|傍晚|晚[上间]|[深半午]夜|(?<=[日号])[晚早]",
        rf"{_SMALL}(?:点钟?|时)(?:半|整|[一三]刻|{_SMALL}分(?:{_SMALL}秒)?)?",
    )
)
_DURATION = (
    rf"第?(?:{_RANGE}|[半几数])(?:个[半多]?(?:月|小时|星期|钟头|世纪|季度|工作日|交易日)"
    "|年[半多]?|天|周|小时|分钟|秒钟?|日(?=[以之]?内))(?:[以之]?内)?"
)
_EXPRESSION = re.compile(
    rf"(?P<money>{_MONEY})|(?P<percent>{_PERCENT})|(?P<time>(?:(?:{_TIME_PART})(?: (?=[0-9]))?)++)"
)
_LENGTH_OF_TIME = re.compile(f"(?P<time>{_DURATION})")
# Their first characters, which spare most words the patterns.
_MAY_START = frozenset(
    f"0123456789{_NUMERALS}陆参好近夜数几半第$¥￥€£+-−±UHN人港新公大今明去前后当同次翌本年月元正腊上下这周星礼昨凌清早中傍晚深午"
)
# Alone, these are times only by their tag: 三点 is also three points, and 5号 a number.
_AMBIGUOUS = re.compile(f"{_SMALL}[点号时日]")
_LONGEST, _NEAR = 60, 8
_TIME_TAGS = ("NT", "nt")
_LIKE_A_SCORE = re.compile("[0-9]+[:：][0-9]+")
# Words in the same clause that make 21:19 a score, and 1:20 a ratio.
_SCORE = re.compile(
    "[以分比]$|比[分例率为是值]|[之配]比|稀释|勾兑|获胜|取胜|战胜|险胜|大胜|负于|惜败|不敌|击败"
    "|战平|领先|落后|赢|输给|[首次一二三]局"
)
_CLAUSE_END = re.compile("[，。；！？,;!?]")
_IN_CAPITALS = re.compile(f"[{_CAPITALS}]")


def expression_spans(sentence: Sentence) -> Iterator[TypedSpan]:
    """The leftmost, longest expressions that start and end with a word."""
    text, done = narrowed(sentence.text), 0
    firsts = [word for word in sentence.words if text[word.start] in _MAY_START]
    ends = {word.end for word in sentence.words} if firsts else set()
    for word in firsts:
        if word.start < done:
            continue
        matches = [_on_words(one, text, word.start, ends) for one in (_EXPRESSION, _LENGTH_OF_TIME)]
        match = max(filter(None, matches), key=re.Match.end, default=None)
        if match and not _is_something_else(match, word):
            done = match.end()
            yield word.start, done, str(match.lastgroup)


def _on_words(pattern: re.Pattern[str], text: str, start: int, ends: set[int]) -> re.Match | None:
    """Where a match ends inside a word, a shorter one may not: 今天 in 今天上午饭."""
    match = pattern.match(text, start, start + _LONGEST)
    while match and match.end() not in ends:
        match = pattern.match(text, start, match.end() - 1)
    return match


def _is_something_else(match: re.Match[str], first: Word) -> bool:
    if _LIKE_A_SCORE.fullmatch(match[0]):
        start, end = match.span()
        before = _CLAUSE_END.split(match.string[max(start - _NEAR, 0) : start])[-1]
        after = _CLAUSE_END.split(match.string[end : end + _NEAR])[0]
        return match[0][0] != "0" and bool(_SCORE.search(before) or _SCORE.search(f"{after} "))
    if first.pos in ("NR", "JJ", "AD", "VV") and first.end == match.end():
        # 周三 may be a name and 一元 an adjective, but 伍佰圆 is a sum.
        return not any(map(str.isdigit, first.form)) and not _IN_CAPITALS.search(match[0])
    return bool(_AMBIGUOUS.fullmatch(match[0])) and first.pos not in _TIME_TAGS
