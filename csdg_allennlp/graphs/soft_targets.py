"""A teacher's probabilities for one sentence, as they are stored under `soft` in JSON.

Each kind is a list of entries: where, then a name if the kind has names, then the probability.
"""

import json
from collections.abc import Mapping
from typing import Any

from csdg_allennlp.errors import InputError
from csdg_allennlp.graphs.sentence import Sentence

FORMAT_VERSION = 1
_LAYOUTS = {
    "words": ("character",),  # that a word starts there
    "entities": ("character", "name"),
    "pos": ("word", "name"),
    "knowledge": ("word", "name"),
    "arcs": ("word", "head"),
    "labels": ("word", "head", "name"),
}


def format_line(sentence: Sentence, number: int = 0) -> str:
    soft = {"soft": {"version": FORMAT_VERSION} | sentence.soft} if sentence.soft else {}
    return json.dumps(sentence.to_json() | soft, ensure_ascii=False, separators=(",", ":")) + "\n"


def from_json(record: Any, sentence: Sentence) -> dict[str, list[Any]]:
    if not isinstance(record, Mapping) or record.get("version") != FORMAT_VERSION:
        raise InputError(f'"soft" is not of format {FORMAT_VERSION}, which this version reads')
    ranges = {
        "character": range(len(sentence.text)),
        "word": range(1, len(sentence.words) + 1),
        "head": range(len(sentence.words) + 1),
    }

    def fits(entry: Any, layout: tuple[str, ...]) -> bool:
        if not isinstance(entry, list) or len(entry) != len(layout) + 1:
            return False
        is_placed = all(
            type(value) is str if part == "name" else type(value) is int and value in ranges[part]
            for part, value in zip(layout, entry, strict=False)
        )
        return is_placed and type(entry[-1]) in (int, float) and 0 <= entry[-1] <= 1

    soft = {kind: record[kind] for kind in _LAYOUTS if kind in record}
    for kind, entries in soft.items():
        if not isinstance(entries, list) or not all(fits(one, _LAYOUTS[kind]) for one in entries):
            raise InputError(f"the soft targets of {kind} do not fit the sentence")
    return soft
