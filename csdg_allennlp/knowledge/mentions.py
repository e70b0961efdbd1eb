"""Finding the names of a knowledge base in a segmented sentence."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from csdg_allennlp.doc.script import simplified
from csdg_allennlp.doc.sentence import Word
from csdg_allennlp.knowledge.index import KnowledgeIndex, name_key
from csdg_allennlp.scoring.metrics import is_punctuation

# Closed classes in the Penn Chinese Treebank, the 863 and the Universal Dependencies tag sets.
_FUNCTION_TAGS = frozenset(
    "AD AS BA CC CS DEC DEG DER DEV DT ETC IJ LB MSP ON P PN PU SB SP VC VE"
    " c d e o p r u wp w y"
    " ADP ADV AUX CCONJ DET INTJ PRON PUNCT SCONJ".split()
)
# A measure word starts no name (一 个 人), and a localiser ends none (花园 里).
_MEASURE_TAGS, _LOCALIZER_TAGS = frozenset(("M", "q")), frozenset(("LC", "nd"))
# These can be part of a name (三 峡), but are none by themselves.
_BOUND_TAGS = frozenset("CD OD m h k NUM PART".split()) | _MEASURE_TAGS | _LOCALIZER_TAGS
_PREDICATE_TAGS = frozenset("VV VA JJ v a b VERB ADJ".split())
# Stands in for the tags where there are none.
_FUNCTION_WORDS = frozenset(
    "的 地 得 之 了 着 过 吗 呢 吧 啊 呀 嘛 啦 么 所 和 与 及 或 而 且 但 但是 而且 或者 因为"
    " 所以 如果 虽然 在 从 向 对 把 被 给 为 以 于 由 比 跟 是 有 不 没 没有 也 都 就 才 又"
    " 还 很 最 再 已经 我 你 您 他 她 它 我们 你们 他们 她们 它们 自己"
    " 这 那 哪 这个 那个 这些 那些 什么 谁 个 等".split()
)


def is_function_word(form: str) -> bool:
    return simplified(form) in _FUNCTION_WORDS


class Mention(NamedTuple):
    first: int
    stop: int
    name: str
    # The index's types, most preferred first. Empty for an untyped name.
    types: tuple[str, ...]
    is_predicate: bool


@lru_cache(maxsize=1 << 17)
def _key_and_role(form: str, pos: str | None) -> tuple[str, bool, bool]:
    """A word's index key, whether a name may start with it, and whether one may end with it."""
    key = name_key(form)
    known_tag = pos in _BOUND_TAGS or pos in _PREDICATE_TAGS or (pos or "")[:1] in ("N", "n")
    is_function = pos in _FUNCTION_TAGS or (not known_tag and is_function_word(form))
    is_content = bool(key) and not is_function and not is_punctuation(form)
    return key, is_content and pos not in _MEASURE_TAGS, is_content and pos not in _LOCALIZER_TAGS


def find_mentions(words: Sequence[Word], index: KnowledgeIndex) -> Iterator[Mention]:
    """The leftmost, longest names that start and end on word boundaries and content words."""
    keys = [_key_and_role(word.form, word.pos) for word in words]
    forms, first = [key for key, *_ in keys], 0
    while first < len(words):
        found = None
        for stop, name, types in index.names_at(forms, first) if keys[first][1] else ():
            alone = words[first] if stop == first + 1 else None
            is_bound = alone and (alone.pos in _BOUND_TAGS or is_function_word(alone.form))
            if keys[stop - 1][2] and not is_bound:
                is_predicate = alone is not None and alone.pos in _PREDICATE_TAGS
                found = Mention(first, stop, name, types, is_predicate)
        if found:
            yield found
        first = found.stop if found else first + 1
