"""The paper's 18 entity categories, and their BIO tags."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

_CHINESE_NAMES = {
    "human": ("人类", "人", "人物"),
    "animal": ("动物",),
    "plant": ("植物",),
    "place": ("处所", "地点"),
    "organization": ("机构", "组织机构"),
    "tool": ("工具",),
    "vehicle": ("车船", "交通工具"),
    "food": ("食品", "食物"),
    "clothing": ("衣物",),
    "material": ("材料",),
    "building": ("建筑",),
    "medicine": ("药品", "药物"),
    "body_part": ("身体",),
    "disease": ("疾病",),
    "literary_work": ("作品",),
    "theoretical_idea": ("上层",),
    "psychology": ("情感", "心理"),
    "attribute": ("属性",),
}
CATEGORIES = tuple(_CHINESE_NAMES)
OTHERS = "others"
OUTSIDE = "O"

_ALIASES = {
    alias: category
    for category, names in _CHINESE_NAMES.items()
    for alias in (category, category.replace("_", " "), *names)
}
_TAG = re.compile(r"[BI]-\S+")

TypedSpan = tuple[int, int, str]  # half-open, over words or characters; then the type


def canonical_type(name: str) -> str:
    """The category that a Chinese or English name stands for; any other name as written."""
    return _ALIASES.get(name.lower(), name)


def own_type(name: str) -> str:
    """A user's type under its canonical name, and fit to stand in a tag."""
    return "_".join(canonical_type(name.strip()).replace("|", " ").split())


@lru_cache(maxsize=1024)
def canonical_tag(tag: str) -> str | None:
    """`B-处所` as `B-place`; None for what is no BIO tag."""
    if tag == OUTSIDE:
        return tag
    return tag[:2] + canonical_type(tag[2:]) if _TAG.fullmatch(tag) else None


def tagged_spans(tags: Sequence[str | None]) -> list[TypedSpan]:
    """An `I-` that continues nothing opens a span."""
    spans: list[TypedSpan] = []
    if not any(tags):
        return spans
    for index, tag in enumerate(tags):
        if tag is None or tag == OUTSIDE:
            continue
        if tag[0] == "I" and spans and spans[-1][1:] == (index, tag[2:]):
            spans[-1] = (spans[-1][0], index + 1, tag[2:])
        else:
            spans.append((index, index + 1, tag[2:]))
    return spans


def span_tags(spans: Iterable[TypedSpan], length: int) -> list[str]:
    """A BIO tag for each of `length` words, from spans that do not overlap."""
    tags = [OUTSIDE] * length
    for first, stop, kind in spans:
        tags[first:stop] = [f"B-{kind}"] + [f"I-{kind}"] * (stop - first - 1)
    return tags


def merged_spans(own: Sequence[TypedSpan], others: Iterable[TypedSpan]) -> list[TypedSpan]:
    """`own`, with the others that overlap none of them, in order."""
    free = [one for one in others if not any(a < one[1] and one[0] < b for a, b, _ in own)]
    return sorted([*own, *free])
