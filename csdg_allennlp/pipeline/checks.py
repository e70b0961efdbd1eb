"""Whether a sentence has what a model needs."""

import logging
from collections import Counter

from csdg_allennlp.doc.pos_tags import UNIVERSAL_TAGS
from csdg_allennlp.doc.sentence import Sentence
from csdg_allennlp.errors import InputError
from csdg_allennlp.pipeline.spec import FIRST_TAG, MISSING, UNKNOWN, ModelSpec

logger = logging.getLogger(__name__)

_HINTS = {
    "pos": 'POS tags: fill column 4, or give "pos" in JSON',
    "knowledge": 'knowledge tags: fill column 6 with `csdg annotate`, or give "knowledge" in JSON',
}
_NAMES = {"pos": "POS tags", "knowledge": "knowledge tags", "labels": "gold labels"}
_EXAMPLES = 5


class InputCheck:
    """Refuses what a model cannot use, and counts the tags and labels that it does not know."""

    def __init__(self, spec: ModelSpec, annotates: bool) -> None:
        self._spec, self._labels = spec, set(spec.labels)
        self._needed = [
            feature
            for name, feature in spec.features.items()
            if not feature.predicted and not (annotates and name == "knowledge")
        ]
        self._seen: Counter[str] = Counter()
        self._unknown: dict[str, Counter[str]] = {name: Counter() for name in _NAMES}
        self._has_reported = False

    def admit(self, sentence: Sentence) -> None:
        """Refuse a sentence to parse that lacks a layer, or has mostly tags of another set."""
        unknown = self.count_tags(sentence)
        if len(unknown) > 1 and 2 * len(unknown) > len(sentence.words):
            # A small treebank may lack some universal tags, which makes them no other tag set.
            own = self._spec.features["pos"].tags[FIRST_TAG:]
            if not UNIVERSAL_TAGS.issuperset([*own, *unknown]):
                raise self._foreign(Counter(unknown), sentence.source)

    def count_tags(self, sentence: Sentence) -> list[str]:
        """Refuse a sentence that lacks a layer, and return its unknown POS tags."""
        if not sentence.words and not self._spec.segments:
            cause = 'this model does not segment raw text; give it CoNLL, or JSON "words"'
            raise InputError(cause, sentence.source)
        unknown = {}
        for feature in self._needed:
            name, ids = feature.name, feature.ids(sentence)
            if MISSING in ids or not ids:
                raise InputError(f"this model needs {_HINTS[name]}", sentence.source)
            pairs = zip(sentence.words, ids, strict=True)
            unknown[name] = [getattr(word, name) for word, index in pairs if index == UNKNOWN]
            self._count(name, unknown[name], len(ids))
        return unknown.get("pos", [])

    def count_labels(self, labels: list[str]) -> None:
        """Count the gold labels of a sentence that the model does not know."""
        self._count("labels", [label for label in labels if label not in self._labels], len(labels))

    def _count(self, name: str, unknown: list[str], total: int) -> None:
        self._seen[name] += total
        self._unknown[name].update(unknown)

    def check_corpus(self) -> None:
        """At the end of a corpus to score, refuse it if most of its POS tags are unknown."""
        if 2 * self._unknown["pos"].total() > self._seen["pos"]:
            raise self._foreign(self._unknown["pos"])
        self.report()
        for counts in self._seen, *self._unknown.values():
            counts.clear()

    def report(self) -> None:
        """Warn, once, of the unknown tags and labels that were counted."""
        parts = [
            f"{counts.total():,} of {self._seen[name]:,} {_NAMES[name]} ({_commonest(counts)})"
            for name, counts in self._unknown.items()
            if counts
        ]
        if parts and not self._has_reported:
            self._has_reported = True
            logger.warning("the model does not know %s", " and ".join(parts))

    def _foreign(self, unknown: Counter[str], source: str = "") -> InputError:
        own = ", ".join(self._spec.features["pos"].tags[FIRST_TAG:][:_EXAMPLES])
        cause = f"most POS tags are unknown to this model ({_commonest(unknown)})"
        return InputError(f"{cause}; it reads tags such as {own}", source)


def _commonest(counts: Counter[str]) -> str:
    return ", ".join(name for name, _ in counts.most_common(_EXAMPLES))
