"""The scores that `csdg finetune` prints: what the run gained, and what it cost."""

from collections.abc import Sequence

from csdg_allennlp.apps.finetune.data import Corpus, scores
from csdg_allennlp.doc.sentence import Sentence
from csdg_allennlp.formats.format import valid_sentences
from csdg_allennlp.pipeline.graph_engine import GraphEngine
from csdg_allennlp.pipeline.parser import Parser

_TITLES = {
    "LF": "LF, given words",
    "UF": "UF, given words",
    "raw_LF": "LF from raw text",
    "words": "Word F1",
    "POS": "POS F1",
    "entities": "Entity F1",
    "predicates": "Predicate F1",
    "negated": "Negation F1",
    "modality": "Modality F1",
    "roles": "Core role F1",
}
_KEPT = ("raw_LF", "words", "POS", "predicates", "roles")


def report(
    engines: tuple[GraphEngine, GraphEngine],
    dev: Sequence[Corpus],
    earlier: Corpus,
    invented: Corpus,
) -> str:
    """Tables for the engines before and after.

    `earlier` has the names of an earlier fine-tuning, and `invented` those of the starting model.
    """
    before, after = (scores(engine, dev) for engine in engines)
    rows = [f"{'Dev':<18}{'before':>7}{'after':>7}"]
    rows += [_row(_TITLES[key], before.get(key), after[key]) for key in _TITLES if key in after]
    if earlier.sentences:
        old, new = (scores(engine, [earlier]).get("entities", 0.0) for engine in engines)
        rows.append(_row("Earlier types, F1", old, new))
    texts = (Sentence(sentence.text) for corpus in dev for sentence in corpus.sentences)
    own = list(valid_sentences(Parser(engines[0]).parse_records(texts), lambda error: None))
    same = scores(engines[1], [Corpus(own, frozenset())])
    kept = [
        _row(_TITLES[key], None, same[key]) for key in _KEPT if key in same and key not in after
    ]
    if invented.sentences:
        kept.append(_row("Its types of names", None, scores(engines[1], [invented])["entities"]))
    if kept:
        rows += ["", "Other tasks, against the starting model's answers", *kept]
    return "\n".join(rows)


def _row(title: str, before: float | None, after: float) -> str:
    return f"{title:<18}{'-' if before is None else f'{before:.2f}':>7}{after:7.2f}"
