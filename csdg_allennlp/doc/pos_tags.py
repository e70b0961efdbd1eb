"""The nearest universal tag to those of the Chinese tag sets."""

# Upper case is the Penn Chinese Treebank's, lower case the 863 set's and jieba's.
_NEAREST = {
    "ADJ": "JJ VA a ad ag an b z",
    "ADP": "P LC BA LB SB p nd f",
    "ADV": "AD d df dg",
    "AUX": "VC",
    "CCONJ": "CC c",
    "DET": "DT",
    "INTJ": "IJ ON e o",
    "NOUN": "NN NT NT-SHORT M VN AN n ng nl nt q s t tg vn j",
    "NUM": "CD OD m mg mq",
    "PART": "AS DEC DEG DER DEV ETC MSP SP u ud ug uj ul uv uz y h k",
    "PRON": "PN r rg rr rz",
    "PROPN": "NR nh ni ns nz nr nrfg nrt nw",
    "PUNCT": "PU wp w",
    "SCONJ": "CS",
    "SYM": "",
    "VERB": "VV VE v vd vg vi vq",
    "X": "FW URL ws i l g x zg eng",
}
UNIVERSAL_TAGS = frozenset(_NEAREST)
_UNIVERSAL = {tag: own for own, tags in _NEAREST.items() for tag in (own, *tags.split())}
_CLOSED_CLASSES = frozenset("ADP ADV AUX CCONJ DET INTJ PART PRON PUNCT SCONJ".split())
_PREDICATES = frozenset((*_NEAREST["VERB"].split(), "VERB", "VA", "VC", "a", "ADJ"))


def universal_tag(tag: str) -> str:
    """The nearest tag of Universal Dependencies, which is `X` for an unknown tag."""
    return _UNIVERSAL.get(tag, "X")


def is_pos_tag(text: str) -> bool:
    """Whether the text is a tag of one of the known sets."""
    return text in _UNIVERSAL


def is_function_tag(tag: str | None) -> bool:
    """Whether the tag is of a closed class, such as pronouns, adverbs, particles, 是 and 有."""
    return tag == "VE" or _UNIVERSAL.get(tag or "") in _CLOSED_CLASSES


def is_predicate_tag(tag: str | None) -> bool:
    """A verb, or an adjective that can be a sentence's predicate."""
    return tag in _PREDICATES
