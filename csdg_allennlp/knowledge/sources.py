"""Knowledge bases and word lists as typed names."""

import itertools
import re
from collections.abc import Iterable, Iterator, Mapping
from operator import itemgetter

from csdg_allennlp.doc.knowledge_tags import CATEGORIES, OTHERS, canonical_type, own_type
from csdg_allennlp.doc.pos_tags import is_pos_tag
from csdg_allennlp.errors import InputError
from csdg_allennlp.formats.lines import Line, StrPath, read_lines
from csdg_allennlp.formats.name_lists import Report, list_rows, sampled
from csdg_allennlp.knowledge.index import UNTYPED, name_key
from csdg_allennlp.knowledge.triples import triple_header, triple_rows

_LABEL_ATTRIBUTE = "标签"
_SENSE = re.compile(r"(?<=.)\[[^\[]*\]$")  # OwnThink's 苹果[水果]


def typed_names(lines: Iterable[Line], report: Report) -> Iterator[tuple[str, str]]:
    """The rows of a `name<TAB>type` file."""
    for row in list_rows(lines, report, typed=True):
        yield row.name, canonical_type(row.label or "")


def read_mapping(path: StrPath, encoding: str | None = None) -> dict[str, str]:
    """`their category<TAB>its type here` lines."""
    report = Report()
    rows = list_rows(read_lines(path, encoding), report, typed=True)
    mapping = {row.name: check_category(row.label or "", row.line.source) for row in rows}
    report.check()
    return mapping


def check_category(kind: str, source: str = "") -> str:
    """The type as one of the 18 categories, or as the user's own. An empty one raises."""
    if not kind.strip():
        raise InputError("the type is empty", source)
    return own_type(kind)


def source_entries(
    lines: Iterable[Line],
    mapping: Mapping[str, str],
    report: Report,
    default: str = UNTYPED,
    titled: bool = True,
    only_categories: bool = False,
) -> Iterator[tuple[str, str]]:
    """(name key, type) pairs of a triple CSV or a list. `default` types the untyped names.

    A list's other types are kept, or with `only_categories` become "others".
    """

    def category(label: str, otherwise: str) -> str:
        kind = mapping.get(label) or canonical_type(label)
        if label in mapping or kind in CATEGORIES or kind == OTHERS:
            return kind
        report.unmapped[label] += 1
        return otherwise

    sample, lines = sampled(lines)
    if header := triple_header(sample):
        triples = triple_rows(lines, header, report)
        for entity, rows in itertools.groupby(triples, itemgetter(0)):
            labels = [value for _, attribute, value in rows if attribute == _LABEL_ATTRIBUTE]
            # An open set of labels: one that is not ours says nothing about the entity's type.
            kinds = {category(label, UNTYPED) for label in labels if label} - {UNTYPED}
            key = name_key(_SENSE.sub("", entity.strip()))
            yield from ((key, kind) for kind in kinds or [default])
        return
    for _, name, label, _ in list_rows(
        lines, report, mapping, titled=titled and default == UNTYPED
    ):
        kind = default
        if label and (label in mapping or not is_pos_tag(label)):
            kind = category(label, OTHERS if only_categories else own_type(label))
        yield name_key(name), kind
