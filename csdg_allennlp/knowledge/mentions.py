"""Finding the names of a knowledge base in a segmented sentence."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from csdg_allennlp.doc.characters import is_punctuation
from csdg_allennlp.doc.pos_tags import is_function_tag, universal_tag
from csdg_allennlp.doc.script import simplified
from csdg_allennlp.doc.sentence import Word
from csdg_allennlp.knowledge.index import KnowledgeIndex, name_key
from csdg_allennlp.knowledge.matching import longest_matches

# A measure word starts no name (一 个 人), and a localiser ends none (花园 里).
_MEASURE_TAGS, _LOCALIZER_TAGS = frozenset(("M", "q")), frozenset(("LC", "nd"))
# These can be part of a name (三 峡), but are none by themselves.
_BOUND_TAGS = frozenset("CD OD m h k NUM PART".split()) | _MEASURE_TAGS | _LOCALIZER_TAGS
# Stands in for the tags where there are none.
_FUNCTION_WORDS = frozenset(
    "的 地 得 之 了 着 过 吗 呢 吧 啊 呀 嘛 啦 么 所 和 与 及 或 而 且 但 但是 而且 或者 因为"
    " 所以 如果 虽然 在 从 向 对 把 被 给 为 以 于 由 比 跟 是 有 不 没 没有 也 都 就 才 又"
    " 还 很 最 再 已经 我 你 您 他 她 它 我们 你们 他们 她们 它们 自己"
    " 这 那 哪 这个 那个 这些 那些 什么 谁 个 等".split()
)


def is_function_word(form: str) -> bool:
    """Whether the form is a common particle, pronoun or the like, in either script."""
    return simplified(form) in _FUNCTION_WORDS


class Mention(NamedTuple):
    """A name of the index that the words from `first` up to `stop` spell."""

    first: int
    stop: int
    name: str
    # The index's types, most preferred first. Empty for an untyped name.
    types: tuple[str, ...]
    is_predicate: bool


def _is_verb_or_adjective(pos: str | None) -> bool:
    return universal_tag(pos or "") in ("VERB", "ADJ")


@lru_cache(maxsize=1 << 17)
def _key_and_role(form: str, pos: str | None) -> tuple[str, bool, bool]:
    """A word's index key, whether a name may start with it, and whether one may end with it."""
    key = name_key(form)
    known_tag = pos in _BOUND_TAGS or _is_verb_or_adjective(pos) or (pos or "")[:1] in ("N", "n")
    is_closed_class = is_function_tag(pos) and pos not in _BOUND_TAGS
    is_function = is_closed_class or (not known_tag and is_function_word(form))
    is_content = bool(key) and not is_function and not is_punctuation(form)
    return key, is_content and pos not in _MEASURE_TAGS, is_content and pos not in _LOCALIZER_TAGS


def find_mentions(words: Sequence[Word], index: KnowledgeIndex) -> Iterator[Mention]:
    """The leftmost, longest names that start and end on word boundaries and content words."""
    roles = [_key_and_role(word.form, word.pos) for word in words]
    keys = [key for key, _, _ in roles]

    def look(first: int, stop: int) -> tuple[bool, Mention | None]:
        (_, may_start, _), (_, _, may_end) = roles[first], roles[stop - 1]
        if not may_start:
            return False, None
        is_prefix, types = index.lookup(name := "".join(keys[first:stop]))
        if types is None or not may_end:
            return is_prefix, None
        alone = words[first] if stop == first + 1 else None
        if alone and (alone.pos in _BOUND_TAGS or is_function_word(alone.form)):
            return True, None
        is_predicate = alone is not None and _is_verb_or_adjective(alone.pos)
        return True, Mention(first, stop, name, types, is_predicate)

    return (mention for _, _, mention in longest_matches(len(words), look))
