"""Word boundaries that follow from the characters alone, where a model has too little to go by."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Container, Iterator, Sequence
from functools import lru_cache

import numpy as np
import regex

from csdg_allennlp.doc.characters import HAN, NARROW
from csdg_allennlp.doc.script import simplified
from csdg_allennlp.text.segmentation import Span

_HAN = f"[{HAN}]"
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
_YEAR_AND_MONTH = "(?:19|20)[0-9]{2}-(?:0[1-9]|1[0-2])"
# Patterns by name, tried in this order. What each of these matches is one word.
_WHOLE = {
    "addresses": ADDRESS.pattern,
    "numeric_dates": rf"(?<![0-9])(?:{DATE}|{CLOCK}|{_YEAR_AND_MONTH})(?![0-9])",
    "exponents": r"(?<![A-Za-z0-9.])[0-9]+(?:\.[0-9]+)?[eE][-+][0-9]+",  # 1e-5
    "phone_numbers": r"(?<![0-9-])"
    r"(?:0[0-9]{2,3}-[0-9]{7,8}|(?:[48]00|1[3-9][0-9])(?:-[0-9]{3,4}){2})(?![0-9-])",
    "initials": r"(?<![A-Za-z0-9.])(?:[A-Z]\.){2,}+(?![a-z0-9]|[A-Z](?![a-z]))",  # J.K.
    "dates": r"(?<![A-Za-z0-9.第])(?:(?:1[0-9]|20)[0-9]{2}年(?![代度])|(?:1[0-2]|0?[1-9])月份?"
    r"|(?<=月)[0-3]?[0-9][日号])",
    # Wi-Fi, Node.js, GPT-4, AT&T, C++, C#. It starts with a letter, so 5mg-10mg is a range.
    "latin_terms": rf"(?<!{_LATIN})[A-Za-z]{_LATIN}*"
    rf"(?:(?:[-_&'’]{_LATIN}+|\.(?:[a-z0-9]{_LATIN}*|[A-Z]+(?![a-z])))+"
    rf"(?:\+\+?|#)?|\+\+|[+#](?!{_LATIN}))",
}
_NUMBER = r"(?<![0-9])(?:[0-9]{1,3}(?:,[0-9]{3})+(?![0-9])|[0-9]+)(?:[./][0-9]+)*+"
# What each of these matches lies within one word, which may have more: 3.5万, 80km/h.
_UNBROKEN = {
    "rates": rf"(?<!{_LATIN}){_LATIN}*[A-Za-z]/(?:[shdLlgm]|min|kg|m[lL])(?!{_LATIN})",
    "decades": r"(?<![0-9])[0-9]{2,4}年(?=[代度])",
    "percentages": f"(?>{_NUMBER})[%‰]",
    "numbers": _NUMBER,
    "dotted_names": rf"{_HAN}(?:[{DOTS}](?:[A-Z][{DOTS}.])*{_HAN})+",  # 约翰·史密斯
}
# Corpora differ on these, so a model has only those that its training data does not contradict.
CONVENTIONS = frozenset(
    "dates decades dotted_names initials latin_terms numeric_dates percentages phone_numbers"
    " rates signs".split()
)
# A sign stands after these characters, or before a percentage or a sum that ends no range.
# Elsewhere it is a dash: 10万-20万, 歼-20.
SIGN = (
    r"(?:(?<![^\s，,、：:；;（(为至到是达约在于从比对报率幅温润长])"
    r"|(?<![0-9A-Za-z%‰十百千万亿元])(?=.[0-9.,]+(?:[%‰万亿]|.?元|个百分点)))[-+−±](?=[0-9])"
)
_SIGN = re.compile(f"(?P<signs>{SIGN})")
_INNER_MARK = re.compile(f"(?<={_LATIN})(?:-(?=[0-9])|[/~+×:：∶](?={_LATIN}))")
_BRACKET = re.compile("[“”「」『』《》（）【】]")
# A wide comma parts the numbers of a list, as in 98，100，120分. It groups the digits of one where
# they are wide too, where a group starts with 0, or before a unit of money.
_WIDE_GROUPS = re.compile(
    r"(?<![0-9０-９])(?:[０-９]{1,3}(?:，[０-９]{3})+(?![０-９])"
    r"|[0-9]{1,3}(?=(?:，[0-9]{3}){0,5}(?:，0|[.万萬亿億元]|.元))(?:，[0-9]{3})+(?![0-9]))"
)
_LIST_COMMA = re.compile("(?<=[0-9])，(?=[0-9])")
_MAY_APPLY = re.compile(f"[0-9A-Za-z０-９Ａ-Ｚａ-ｚ{DOTS}]")
_EMOJI = regex.compile(r"[\p{Extended_Pictographic}\p{Regional_Indicator}\u20e3]")
_MAY_BE_EMOJI = re.compile(f"[^{HAN}\u3000-\u3020\uff00-\uffef -~“”‘’…—·]")


def narrowed(text: str) -> str:
    """The text as the patterns expect it: simplified, with narrow letters, digits and marks."""
    if "，" in text:
        text = _WIDE_GROUPS.sub(lambda match: match[0].replace("，", ","), text)
    return simplified(text).translate(NARROW)


class WordRules:
    """The rules for word boundaries, without the `CONVENTIONS` that are `disputed`."""

    def __init__(self, disputed: Container[str] = ()) -> None:
        self._whole, self._unbroken = (_any_of(own, disputed) for own in (_WHOLE, _UNBROKEN))
        self._joins_signs = "signs" not in disputed

    def apply(self, text: str, units: Sequence[Span], logits: np.ndarray) -> None:
        """Overwrite the logit that a unit starts a word, wherever a rule knows better."""
        for at, _, _ in _matching_units(_BRACKET, text, units):
            logits[at : at + 2] = np.inf
        if _MAY_APPLY.search(text):
            self._apply_patterns(narrowed(text), units, logits)
        if _MAY_BE_EMOJI.search(text):
            for index, (start, end) in enumerate(units):
                if _EMOJI.search(text, start, end):
                    logits[index : index + 2] = np.inf
        if len(text.split(None, 1)) > 1:
            logits[[at for at in range(1, len(units)) if units[at - 1][1] != units[at][0]]] = np.inf
        logits[0] = np.inf

    def _apply_patterns(self, text: str, units: Sequence[Span], logits: np.ndarray) -> None:
        for at, _, _ in _matching_units(_SIGN, text, units) if self._joins_signs else ():
            logits[at], logits[at + 1 : at + 2] = np.inf, -np.inf
        for first, stop, _ in _matching_units(self._unbroken, text, units):
            logits[first + 1 : stop] = -np.inf
        for first, stop, _ in _matching_units(self._whole, text, units):
            logits[first + 1 : stop] = -np.inf
            logits[first] = logits[stop : stop + 1] = np.inf
        for at, _, _ in _matching_units(_LIST_COMMA, text, units):
            logits[at : at + 2] = np.inf
        for at, _, _ in _matching_units(_INNER_MARK, text, units):
            logits[at : at + 2] = logits[at : at + 2].max()  # it joins both sides or neither

    def disputes(self, text: str, units: Sequence[Span], starts: Container[int]) -> Counter[str]:
        """For each convention, how often words with these starts cut what it joins, less how
        often they do not."""
        votes: Counter[str] = Counter()
        if not _MAY_APPLY.search(text):
            return votes
        text = narrowed(text)
        for pattern in _SIGN, self._unbroken, self._whole:
            for first, stop, name in _matching_units(pattern, text, units):
                inside = units[first + 1 : first + 2 if name == "signs" else stop]
                if name in CONVENTIONS:
                    votes[name] += 1 if any(start in starts for start, _ in inside) else -1
        return votes


def _any_of(patterns: dict[str, str], left_out: Container[str]) -> re.Pattern[str]:
    kept = (f"(?P<{name}>{one})" for name, one in patterns.items() if name not in left_out)
    return re.compile("|".join(kept))


def _matching_units(
    pattern: re.Pattern[str], text: str, units: Sequence[Span]
) -> Iterator[tuple[int, int, str | None]]:
    """For each match: the unit that it starts in, the one after its end, and its rule's name."""
    for match in pattern.finditer(text):
        start, end = match.span()
        yield bisect_left(units, (start + 1,)) - 1, bisect_left(units, (end,)), match.lastgroup


@lru_cache(maxsize=1 << 16)
def is_aside(form: str) -> bool:
    """An emoji, a URL or an e-mail address: it stands beside the sentence, as punctuation does."""
    return bool(_EMOJI.match(form) or ADDRESS.fullmatch(narrowed(form)))
