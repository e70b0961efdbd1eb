"""Splitting running text into sentences."""

import re
from collections.abc import Iterator

from csdg_allennlp.doc.characters import HAN
from csdg_allennlp.doc.script import simplified
from csdg_allennlp.text.segmentation import unit_spans

# Running text is cut at this many characters. Few sentences of the task's data are longer.
MAX_CHARACTERS = 250

_CLOSERS = dict(zip('“‘「『（(《〈【[〔"', '”’」』）)》〉】]〕"', strict=True))
_QUOTE_CLOSERS = '”’」』"'
_ENDS = "。！？!?｡"
_LINE = re.compile("[^\n\r\v\f\x85\u2028\u2029]+")
_MARK = re.compile(
    f"(?:[{_ENDS}]|(?<=[{HAN}])[.．](?=\\s))[{_ENDS}…]*"
    f"|[{re.escape(''.join([*_CLOSERS, *_CLOSERS.values()]))}]"
)
# What carries a sentence on after an end mark: more punctuation, or who said the quote.
_MORE_PUNCTUATION = re.compile(f"\\s*[，,、；;：:{_ENDS}]")
_SAYING = (
    "[说道问答喊叫想称]|表示|强调|指出|认为|介绍|解释|补充|坦言|直言|感叹|感慨"
    "|透露|回应|回忆|分析|建议|呼吁|重申|告诫|声明|宣布|承诺|承认|坦承|表态|断言"
    "|评价|评论|总结|预计|预测|判断|举例|提到|谈到|回复|留言|反驳|抱怨|吐槽|调侃|感言|嘀咕|自语"
    "|(?:告诉|安慰|鼓励|叮嘱|嘱咐|吩咐|提醒|警告|问)(?:记者|大家|[我你他她]们?)?"
)
_SPEAKER = re.compile(f'[^{_ENDS}“「"：:，,]{{1,40}}(?:{_SAYING})[道说着]?[{_ENDS}，,]')
# After 喊着 or 叫道 without a colon, the sentence may well go on.
_BEFORE_SPEECH = re.compile(f"(?:[：:，, \u3000]|(?![喊叫想])(?:{_SAYING}))$")
_SPEECH_GOES_ON = re.compile("的(?![确士])|[时后][，,]|之[后类]|[就便]|这[句番]|等[，,。字话]")
_QUERY = re.compile("[?][A-Za-z0-9_]+=")
_BLANK = re.compile(r"\s*")
_STRAY_CLOSERS = re.compile("[”’」』）)》〉】〕]*")
_CUTS = [
    re.compile(f"{marks}[”’」』）)]*")
    for marks in (
        f"[{_ENDS}]+",
        "[；;…]+",
        "(?:，|,(?!\\d))",
        "[、：]",
        "\\s+",
        "[了吗呢吧啊]",
        "的",
    )
]


def sentence_spans(text: str) -> Iterator[tuple[int, int]]:
    """Spans that hold every character but the white space between sentences."""
    text = simplified(text)
    for line in _LINE.finditer(text):
        start = line.start()
        for end in (*_sentence_ends(text, *line.span()), line.end()):
            while start < end:
                stop = end if end - start <= MAX_CHARACTERS else _cut(text, start)
                piece = text[start:stop]
                if stripped := piece.strip():
                    first = start + len(piece) - len(piece.lstrip())
                    yield first, first + len(stripped)
                start = stop


def _sentence_ends(text: str, start: int, stop: int) -> Iterator[int]:
    open_marks: list[tuple[str, int]] = []  # the awaited closer, and where its opener stands
    for mark in _MARK.finditer(text, start, stop):
        symbol, end = mark[0], mark.end()
        if mark.start() < start:
            continue
        if open_marks and symbol == open_marks[-1][0]:
            _, opened = open_marks.pop()
            is_led = opened == start or _BEFORE_SPEECH.search(text, max(opened - 4, 0), opened)
            # Words quoted within a sentence keep a ！ or a ？, but no full stop.
            is_speech = is_led or text[end - 2] == "。"
            if open_marks or not is_speech or text[end - 2] not in _ENDS + "…":
                continue
            if symbol not in _QUOTE_CLOSERS and opened != start:
                continue
            if _SPEECH_GOES_ON.match(text, end, stop):
                continue
            if _BLANK.fullmatch(text, start, opened) and _SPEAKER.match(text, end, stop):
                continue
        elif symbol in _CLOSERS:
            # A mark that is not closed soon must not swallow the sentences after it.
            closed = text.find(_CLOSERS[symbol], end, min(stop, end + MAX_CHARACTERS))
            if closed >= 0 and text.find(symbol, end, closed) < 0:
                open_marks.append((_CLOSERS[symbol], mark.start()))
            continue
        elif symbol in _CLOSERS.values():
            open_marks = [entry for entry in open_marks[-8:] if entry[0] != symbol]
            continue
        elif _is_query_mark(text, end) or (
            open_marks and end - open_marks[-1][1] <= MAX_CHARACTERS
        ):
            continue
        else:
            open_marks.clear()
            end = _STRAY_CLOSERS.match(text, end, stop).end()  # type: ignore[union-attr]
        if not _MORE_PUNCTUATION.match(text, end, stop):
            yield end
            start = end


def _is_query_mark(text: str, end: int) -> bool:
    """Whether the mark before `end` is the ? of a URL."""
    around = text[max(end - 2, 0) : end + 1]
    is_latin = len(around) == 3 and around[1] == "?" and around.isascii() and around[2].isalnum()
    return is_latin or bool(_QUERY.match(text, end - 1))


def _cut(text: str, start: int) -> int:
    """The last of the strongest breaks within the limit."""
    stop = start + MAX_CHARACTERS
    for pattern in _CUTS:
        if breaks := list(pattern.finditer(text, start + MAX_CHARACTERS // 4, stop)):
            return breaks[-1].end()
    units = unit_spans(text[start : stop + 1])
    return start + units[-1][0] if units and units[-1][0] else stop
