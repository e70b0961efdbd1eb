"""A teacher's probabilities for one sentence, as they are stored under `soft` in JSON.

Each kind is a list of entries: where, then a name if the kind has names, then the probability.
"""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from csdg_allennlp.doc.events import CORE_LABELS, EVENT_CLASSES
from csdg_allennlp.doc.sentence import Sentence
from csdg_allennlp.errors import InputError

# Format 2 added the last four kinds.
FORMAT_VERSION = 2
_LAYOUTS = {
    "words": ("character",),  # that a word starts there
    "entities": ("character", "name"),
    "pos": ("word", "name"),
    "knowledge": ("word", "name"),
    "arcs": ("word", "head"),
    "labels": ("word", "head", "name"),
    "events": ("word", "event"),
    "negated": ("word",),
    "roles": ("word", "word", "role"),  # the second word is the predicate
    "name_types": ("name",),  # those that the teacher of `entities` knows
}
_CHOICES = {"event": frozenset(EVENT_CLASSES), "role": frozenset(CORE_LABELS)}


def format_targets(sentence: Sentence) -> str:
    """The sentence as a line of JSON, with its soft targets."""
    soft = {"soft": {"version": FORMAT_VERSION} | sentence.soft} if sentence.soft else {}
    return json.dumps(sentence.to_json() | soft, ensure_ascii=False, separators=(",", ":")) + "\n"


def _are(values: Iterable[Any], *types: type) -> bool:
    return set(map(type, values)).issubset(types)


def from_json(record: Any, sentence: Sentence) -> dict[str, list[Any]]:
    """The entries of each kind in a record's `soft`, checked against the sentence."""
    if not isinstance(record, Mapping) or record.get("version") not in (1, FORMAT_VERSION):
        raise InputError(f'"soft" is not of format 1 or {FORMAT_VERSION}, which this version reads')
    ranges = {
        "character": range(len(sentence.text)),
        "word": range(1, len(sentence.words) + 1),
        "head": range(len(sentence.words) + 1),
    }

    def column_fits(column: tuple[Any, ...], part: str) -> bool:
        if part in ranges:
            return _are(column, int) and min(column) in ranges[part] and max(column) in ranges[part]
        return _are(column, str) and (part == "name" or _CHOICES[part].issuperset(column))

    def fit(entries: Any, layout: tuple[str, ...]) -> bool:
        """Whether the entries have this layout. It goes by column, as a corpus has millions."""
        if not isinstance(entries, list) or not _are(entries, list):
            return False
        if set(map(len, entries)) != {len(layout) + 1}:
            return not entries
        *places, shares = zip(*entries, strict=True)
        is_placed = all(map(column_fits, places, layout))
        return is_placed and _are(shares, int, float) and all(0 <= one <= 1 for one in shares)

    soft = {kind: record[kind] for kind in _LAYOUTS if kind in record}
    for kind, entries in soft.items():
        if not fit(entries, _LAYOUTS[kind]):
            raise InputError(f"the soft targets of {kind} do not fit the sentence")
    return soft
