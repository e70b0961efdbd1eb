"""Word boundaries that follow from the characters alone, where a model has too little to go by."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np
import regex

from csdg_allennlp.text.segmentation import Span

# The patterns are for text in which full-width letters, digits and number marks are narrow.
NARROW = {ord(wide): ord(wide) - 0xFEE0 for wide in "．％／－＋＃＠＿"} | {
    code + 0xFEE0: code for code in range(0x80) if chr(code).isalnum()
}
_HAN = "[一-鿿]"
DOTS = "·•・‧"
_URL_PART = r"[A-Za-z0-9\-._~:/?#@!$&*+,;=%|]"
_URL_END = r"[A-Za-z0-9/_=#%&~-]"
# Chinese may just follow a URL. It is in it where the URL goes on, or cannot be over.
_URL_GROUP = (
    r"\([A-Za-z0-9_,.%-]*\)"
    rf"|(?<=[/=]){_HAN}++(?=[/?&#][A-Za-z0-9]|\.html)"
    rf"|(?:(?<==)|(?<=/wiki/)|(?<=/item/)){_HAN}++"
)
# Atomic, since two of a group's forms may match the same run.
_URL_REST = rf"(?>{_URL_PART}|{_URL_GROUP})*(?:{_URL_END}|{_URL_GROUP})"
_DOMAIN = r"[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)*\.(?:com|cn|org|net|edu|gov)(?:\.[a-z]{2})?"
ADDRESS = re.compile(
    rf"(?:(?i:https?|ftp)://|www\.){_URL_REST}"
    r"|(?<![A-Za-z0-9._%+-])[A-Za-z0-9._%+-]+@[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)+"
    rf"|(?<![A-Za-z0-9.-]){_DOMAIN}/(?:{_URL_REST})?"
)
_LATIN = r"[A-Za-z0-9]"
CLOCK = "[0-2]?[0-9][:：][0-5][0-9](?:[:：][0-5][0-9])?"  # 14:30
DATE = (  # 2025-03-18, 2025-03-18T14:30Z, 18/03/2025
    r"(?:[0-9]{4}(?P<mark>[-/.])[01]?[0-9](?P=mark)[0-3]?[0-9]"
    rf"(?:T{CLOCK}(?:\.[0-9]+)?(?:Z|[-+]{CLOCK})?)?"
    r"|[0-3]?[0-9](?P<other>[-/.])[0-3]?[0-9](?P=other)(?:19|20)[0-9]{2})"
)
# Each is one word.
_WHOLE = re.compile(
    rf"{ADDRESS.pattern}"
    rf"|(?<![0-9])(?:{DATE}|{CLOCK}|(?:19|20)[0-9]{{2}}-(?:0[1-9]|1[0-2]))(?![0-9])"
    rf"|(?<![A-Za-z0-9.])[0-9]+(?:\.[0-9]+)?[eE][-+][0-9]+"  # 1e-5
    r"|(?<![0-9-])(?:0[0-9]{2,3}-[0-9]{7,8}|(?:[48]00|1[3-9][0-9])(?:-[0-9]{3,4}){2})(?![0-9-])"
    rf"|(?<![A-Za-z0-9.])(?:[A-Z]\.){{2,}}+(?![a-z0-9]|[A-Z](?![a-z]))"  # J.K.
    r"|(?<![A-Za-z0-9.第])(?:(?:1[0-9]|20)[0-9]{2}年(?![代度])|(?:1[0-2]|0?[1-9])月份?"
    r"|(?<=月)[0-3]?[0-9][日号號])"
    # Wi-Fi, Node.js, GPT-4, AT&T, C++, C#. It starts with a letter, so 5mg-10mg is a range.
    rf"|(?<!{_LATIN})[A-Za-z]{_LATIN}*(?:(?:[-_&'’]{_LATIN}+|\.(?:[a-z0-9]{_LATIN}*|[A-Z]+(?![a-z])))+"
    rf"(?:\+\+?|#)?|\+\+|[+#](?!{_LATIN}))"
)
# Each lies within one word, which may have more: 约翰·史密斯, 3.5万, 80km/h.
_UNBROKEN = re.compile(
    rf"(?<!{_LATIN}){_LATIN}*[A-Za-z]/(?:[shdLlgm]|min|kg|m[lL])(?!{_LATIN})"
    r"|(?<![0-9])(?:[0-9]{2,4}年(?=[代度])"
    r"|(?:[0-9]{1,3}(?:[,，][0-9]{3})+(?![0-9])|[0-9]+)(?:[./][0-9]+)*[%‰]?)"
    rf"|{_HAN}(?:[{DOTS}](?:[A-Z][{DOTS}.])*{_HAN})+"
)
# After other characters it is a dash: 10万-20万, 歼-20.
_SIGN = re.compile(r"(?<![^\s，,、：:；;（(为至到是达约在于从比对报率幅温润长])[-+−±](?=[0-9])")
_INNER_MARK = re.compile(f"(?<={_LATIN})(?:-(?=[0-9])|[/~+×:：∶](?={_LATIN}))")
_BRACKET = re.compile("[“”「」『』《》（）【】]")
_MAY_APPLY = re.compile(f"[0-9A-Za-z０-９Ａ-Ｚａ-ｚ{DOTS}]")
_EMOJI = regex.compile(r"[\p{Extended_Pictographic}\p{Regional_Indicator}\u20e3]")
_MAY_BE_EMOJI = re.compile("[^一-鿿\u3000-\u3020\uff00-\uffef -~“”‘’…—·]")


def apply_rules(text: str, units: Sequence[Span], logits: np.ndarray) -> None:
    """Overwrite the logit of a unit's starting a word, wherever a rule knows better."""
    for at, _ in _matching_units(_BRACKET, text, units):
        logits[at : at + 2] = np.inf
    if _MAY_APPLY.search(text):
        narrow = text.translate(NARROW)
        for at, _ in _matching_units(_SIGN, narrow, units):
            logits[at], logits[at + 1 : at + 2] = np.inf, -np.inf
        for first, stop in _matching_units(_UNBROKEN, narrow, units):
            logits[first + 1 : stop] = -np.inf
        for first, stop in _matching_units(_WHOLE, narrow, units):
            logits[first + 1 : stop] = -np.inf
            logits[first] = logits[stop : stop + 1] = np.inf
        for at, _ in _matching_units(_INNER_MARK, narrow, units):
            logits[at : at + 2] = logits[at : at + 2].max()  # it joins both sides or neither
    if _MAY_BE_EMOJI.search(text):
        for index, (start, end) in enumerate(units):
            if _EMOJI.search(text, start, end):
                logits[index : index + 2] = np.inf
    if len(text.split(None, 1)) > 1:
        logits[[at for at in range(1, len(units)) if units[at - 1][1] != units[at][0]]] = np.inf
    logits[0] = np.inf


def _matching_units(pattern: re.Pattern[str], text: str, units: Sequence[Span]) -> Iterator[Span]:
    """From the unit that a match starts in, to the one after its end."""
    for match in pattern.finditer(text):
        start, end = match.span()
        yield bisect_left(units, (start + 1,)) - 1, bisect_left(units, (end,))


@lru_cache(maxsize=1 << 16)
def is_aside(form: str) -> bool:
    """An emoji, a URL or an e-mail address: it stands beside the sentence, as punctuation does."""
    return bool(_EMOJI.match(form) or ADDRESS.fullmatch(form.translate(NARROW)))
