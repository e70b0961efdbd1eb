"""What the characters say about names, where an entity head has too little to go by.

It sees no spaces, and its corpora have few Latin names and few long titles.
"""

import re
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import regex

from csdg_allennlp.doc.characters import HAN
from csdg_allennlp.doc.knowledge_tags import TypedSpan, merged_spans
from csdg_allennlp.doc.sentence import Sentence
from csdg_allennlp.rules.words import DOTS, is_aside

_HUMAN = "human"
_PROPER = (_HUMAN, "place", "organization", "literary_work", "product")
_NUMERAL = "[一二三四五六七八九十]"  # a dot between two is in a date: 九·一八
_DOT = re.compile(f"(?!(?<={_NUMERAL}).{_NUMERAL})(?<=[{HAN}])[{DOTS}](?=[{HAN}])")
# On raw news, the people that the head misses still get this probability. Slogans get less.
_LEAST_HUMAN = 0.02
_MAY_APPLY = re.compile("[A-Za-zＡ-Ｚａ-ｚ《]")
_LATIN_TERM = regex.compile(r"[\p{Latin}!-~]+")
# Maria, O'Neill, McKay, Jean-Luc or an initial, but not CEO or Dr.
_PART = r"(?:(?:\p{Lu}['’]|Ma?c|al-)?\p{Lu}\p{Ll}+(?:-\p{Latin}+)*|(?:\p{Lu}\.)+)"
_SPACE = " (?:(?:von|van|der|de|del|da|di|la|le|bin) )*"
_IN_UNIT = r"[\p{Latin}\d]"
_FULL_NAME = regex.compile(f"(?<!{_IN_UNIT}){_PART}(?:{_SPACE}{_PART}(?!{_IN_UNIT}))+")
_TITLE = re.compile("《[^《》]*》")


def has_middle_dot(text: str) -> bool:
    """Whether a dot stands between Chinese characters, and not in a date."""
    return bool(_DOT.search(text))


def parting_dots(
    text: str, units: Sequence[tuple[int, int]], scores: np.ndarray, tags: Sequence[str]
) -> Iterator[int]:
    """The middle dots that lie in no name, as in a slogan. Scores are (units, tags)."""
    if f"I-{_HUMAN}" not in tags:
        return
    shares = np.exp(scores - scores.max(1, keepdims=True))
    human = shares[:, [tag[2:] == _HUMAN for tag in tags]].sum(1) / shares.sum(1)
    for at, (start, _) in enumerate(units):
        is_outside = _DOT.match(text, start) and tags[scores[at].argmax()][0] != "I"
        if is_outside and human[max(at - 1, 0) : at + 2].mean() < _LEAST_HUMAN:
            yield at


def whole_names(sentence: Sentence, names: list[TypedSpan]) -> list[TypedSpan]:
    """Complete the Latin names and titles found in part. Users' own types stay as they are."""
    text = sentence.text
    if not names or not _MAY_APPLY.search(text):
        return names
    proper = _whole_terms(sentence, [name for name in names if name[2] in _PROPER])
    whole = _whole_titles(text, _full_names(text, _joined(text, proper)))
    return merged_spans([name for name in names if name[2] not in _PROPER], whole)


def _whole_terms(sentence: Sentence, names: Sequence[TypedSpan]) -> Iterator[TypedSpan]:
    """A name may lie inside a Chinese word, but not inside OPEC+ or a URL."""
    text = sentence.text
    for start, end, kind in names:
        words = sentence.words_between(start, end)
        if all(is_aside(word.form) for word in words):
            continue
        if _LATIN_TERM.fullmatch(text, words[0].start, start + 1):
            start = words[0].start
        if _LATIN_TERM.fullmatch(text, end - 1, words[-1].end):
            end = words[-1].end
        yield start, end, kind


def _full_names(text: str, names: list[TypedSpan]) -> list[TypedSpan]:
    """A name takes the capitalised words beside it, unless they hold another type of name."""
    for match in _FULL_NAME.finditer(text):
        start, end = match.span()
        parts = [name for name in names if name[0] < end and start < name[1]]
        if len({kind for *_, kind in parts}) == 1:
            whole = min(start, parts[0][0]), max(end, parts[-1][1]), parts[0][2]
            names = merged_spans([whole], names)
    return names


def _joined(text: str, names: Iterable[TypedSpan]) -> list[TypedSpan]:
    """Names that share a term are one. So are Latin ones of a type with a space between them."""
    joined: list[TypedSpan] = []
    for start, end, kind in names:
        is_next = joined and joined[-1][1:] == (start - 1, kind) and text[start - 1] == " "
        is_shared = joined and joined[-1][1] > start
        if is_shared or (is_next and _LATIN_TERM.fullmatch(text[start - 2] + text[start])):
            start = joined.pop()[0]
        joined.append((start, end, kind))
    return joined


def _whole_titles(text: str, names: list[TypedSpan]) -> list[TypedSpan]:
    """A name with one of a title's marks becomes that title, and any names in it go."""
    for match in _TITLE.finditer(text):
        opening, closing = match.start(), match.end() - 1
        for start, end, kind in names:
            if (start <= opening < end) != (start <= closing < end):
                names = merged_spans([(*match.span(), kind)], names)
                break
    return names
