"""The official metrics, as counts that add up over sentences and workers."""

import itertools
from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator, Set
from typing import Any

from csdg_allennlp.doc.characters import is_punctuation
from csdg_allennlp.doc.events import FACT, SIDES, core_roles
from csdg_allennlp.doc.knowledge_tags import TypedSpan
from csdg_allennlp.doc.sentence import Arc, Sentence, Word
from csdg_allennlp.errors import InputError

Counts = Counter[str]
_Span = tuple[int, int]
ArcKey = tuple[_Span, _Span, str]  # dependent, head, label


def _percent(part: float, whole: float) -> float:
    return 100 * part / whole if whole else 0.0


def _spans(sentence: Sentence) -> list[_Span]:
    """The root, then each word, as character spans: they compare across segmentations."""
    lengths = (len("".join(word.form.split())) or 1 for word in sentence.words)
    return [(0, 0), *itertools.pairwise(itertools.accumulate(lengths, initial=0))]


def _arcs_by_word(sentence: Sentence, punctuation: bool) -> dict[_Span, set[tuple[_Span, str]]]:
    spans = _spans(sentence)
    return {
        spans[word.id]: {(spans[arc.head], arc.label) for arc in word.heads}
        for word in sentence.words
        if punctuation or not is_punctuation(word.form)
    }


def arcs_by_span(sentence: Sentence, punctuation: bool) -> dict[ArcKey, tuple[Word, Arc]]:
    """Each arc with its word, under a key that compares across segmentations."""
    spans = _spans(sentence)
    return {
        (spans[word.id], spans[arc.head], arc.label): (word, arc)
        for word in sentence.words
        if punctuation or not is_punctuation(word.form)
        for arc in word.heads
    }


def graph_counts(gold: Sentence, predicted: Sentence, punctuation: bool = False) -> Counts:
    """The counts behind the official metrics, for one sentence."""
    gold_arcs, predicted_arcs = (_arcs_by_word(side, punctuation) for side in (gold, predicted))
    counts = Counter(sentences=1, LM=1, UM=1)
    for word in gold_arcs.keys() | predicted_arcs.keys():
        labelled = gold_arcs.get(word, set()), predicted_arcs.get(word, set())
        unlabelled = [{head for head, _ in arcs} for arcs in labelled]
        non_local = max(map(len, unlabelled)) > 1
        for kind, (expected, found) in (("L", labelled), ("U", unlabelled)):
            for scope in (kind, f"N{kind}") if non_local else (kind,):
                counts[f"{scope}_gold"] += len(expected)
                counts[f"{scope}_predicted"] += len(found)
                counts[f"{scope}_correct"] += len(expected.intersection(found))
            if expected != found:
                counts[f"{kind}M"] = 0
    return counts


def _f_score(counts: Counts, scope: str) -> float:
    total = counts[f"{scope}_gold"] + counts[f"{scope}_predicted"]
    return _percent(2 * counts[f"{scope}_correct"], total)


def labelled_metrics(counts: Counts, kind: str = "L") -> dict[str, float]:
    """Precision, recall and F of arcs with their labels, or for the kind `U`, without."""
    return {
        f"{kind}P": _percent(counts[f"{kind}_correct"], counts[f"{kind}_predicted"]),
        f"{kind}R": _percent(counts[f"{kind}_correct"], counts[f"{kind}_gold"]),
        f"{kind}F": _f_score(counts, kind),
    }


def graph_metrics(counts: Counts) -> dict[str, float]:
    """The official metrics in percent, from summed `graph_counts`."""
    metrics: dict[str, float] = {}
    for kind in "LU":
        metrics |= labelled_metrics(counts, kind) | {f"N{kind}F": _f_score(counts, f"N{kind}")}
    return metrics | {key: _percent(counts[key], counts["sentences"]) for key in ("LM", "UM")}


def _matches(scope: str, expected: Set[Any], found: Set[Any]) -> Counts:
    sizes = {"gold": len(expected), "predicted": len(found), "correct": len(expected & found)}
    return Counter({f"{scope}_{side}": size for side, size in sizes.items()})


def word_counts(gold: Sentence, predicted: Sentence) -> Counts:
    """Words and, where the gold has them, POS tags."""
    expected, found = (
        {span: word.pos for span, word in zip(_spans(side)[1:], side.words, strict=True)}
        for side in (gold, predicted)
    )
    counts = _matches("words", expected.keys(), found.keys())
    if any(expected.values()):
        counts.update(_matches("POS", expected.items(), found.items()))
    return counts


def entity_counts(gold: Sentence, predicted: Sentence, types: Container[str]) -> Counts:
    """Exact spans of the same text, of the types that the gold corpus marks."""
    found = [(one.start, one.end, one.type) for one in predicted.entities]
    sides = (gold.text, gold.names or ()), (predicted.text, found)
    return _matches("entities", *(_unspaced(text, names, types) for text, names in sides))


def _unspaced(text: str, names: Iterable[TypedSpan], types: Container[str]) -> set[TypedSpan]:
    """The names of these types, counted without white space, in which two files may differ."""
    if len(text.split()) > 1 or text[:1].isspace():
        at = list(itertools.accumulate((not one.isspace() for one in text), initial=0))
        names = ((at[start], at[end], kind) for start, end, kind in names)
    return {name for name in names if name[2] in types}


def _event_facts(sentence: Sentence) -> dict[str, set[Any]]:
    spans = _spans(sentence)
    predicates = {spans[word.id]: word for word in sentence.words if word.event}
    return {
        "predicates": set(predicates),
        "negated": {span for span, word in predicates.items() if word.negated},
        "modality": {(span, word.event) for span, word in predicates.items() if word.event != FACT},
        "roles": {
            (spans[role.word], spans[role.predicate], SIDES[role.label])
            for role in core_roles(sentence)
        },
    }


def event_counts(gold: Sentence, predicted: Sentence) -> Counts:
    """Matches of predicates, negations, modalities other than `fact`, and subjects and objects."""
    expected, found, counts = _event_facts(gold), _event_facts(predicted), Counts()
    for scope in expected:
        counts.update(_matches(scope, expected[scope], found[scope]))
    return counts


def span_metrics(counts: Counts) -> dict[str, float]:
    """F-scores of the layers that were counted. On gold words, that of POS is the accuracy."""
    scopes = ("words", "POS", "entities", "predicates", "negated", "modality", "roles")
    return {scope: _f_score(counts, scope) for scope in scopes if f"{scope}_gold" in counts}


def layer_counts(
    gold: Sentence, given: Sentence, raw: Sentence | None, entity_types: Container[str]
) -> Counts:
    """The counts of each layer that the gold has.

    `given` was parsed from the gold's words, and `raw` from its text.
    """
    counts = graph_counts(gold, given) if gold.has_arcs else Counts()
    if gold.marks_events and given.marks_events:
        counts.update(event_counts(gold, raw or given))
    if raw is None:
        return counts
    if gold.has_arcs:
        counts.update({f"raw_{key}": count for key, count in graph_counts(gold, raw).items()})
    if gold.words:
        counts.update(word_counts(gold, raw))
    if gold.names is not None:
        counts.update(entity_counts(gold, raw, entity_types))
    return counts


def layer_metrics(counts: Counts) -> dict[str, float]:
    """The metrics of each layer, from summed `layer_counts`."""
    metrics = graph_metrics(counts) if counts["sentences"] else {}
    if counts["raw_sentences"]:
        metrics["raw_LF"] = _f_score(counts, "raw_L")
    return metrics | span_metrics(counts)


def tree_counts(gold: Sentence, predicted: Sentence) -> Counts:
    """The counts behind UAS and LAS. As in UD, punctuation counts and subtypes do not."""
    counts = Counter(words=len(gold.words))
    for gold_word, word in zip(gold.words, predicted.words, strict=True):
        expected, found = gold_word.tree_arc, word.tree_arc
        if expected and found and expected.head == found.head:
            counts["UAS"] += 1
            counts["LAS"] += expected.label.partition(":")[0] == found.label.partition(":")[0]
    return counts


def tree_metrics(counts: Counts) -> dict[str, float]:
    """UAS and LAS in percent, from summed `tree_counts`."""
    return {key: _percent(counts[key], counts["words"]) for key in ("UAS", "LAS")}


def total(
    count: Callable[[Sentence, Sentence], Counts], pairs: Iterable[tuple[Sentence, Sentence]]
) -> Counts:
    """The sum of a function's counts over (gold, predicted) pairs."""
    counts: Counts = Counter()
    for gold, predicted in pairs:
        counts.update(count(gold, predicted))
    return counts


def paired(
    gold: Iterable[Sentence], predicted: Iterable[Sentence], same_words: bool = True
) -> Iterator[tuple[Sentence, Sentence]]:
    """Pair the sentences of two files, refusing files of different text."""
    sides = [(sentence for sentence in side if sentence.words) for side in (gold, predicted)]
    for expected, found in itertools.zip_longest(*sides):
        if expected is None or found is None:
            side = "gold" if expected is None else "predicted"
            raise InputError(
                f"the {side} file ends before this sentence", (expected or found).source
            )
        forms = [["".join(word.form.split()) for word in s.words] for s in (expected, found)]
        if "".join(forms[0]) != "".join(forms[1]):
            raise InputError(f"the text differs from that at {expected.source}", found.source)
        if same_words and forms[0] != forms[1]:
            cause = f"the words differ from those at {expected.source}; --spans aligns graphs"
            raise InputError(cause, found.source)
        yield expected, found
