"""Word and entity F1 on the dev files of words/, names/ and modern/.

`python -m benchmarks.layers DATA [MODEL]`, where MODEL may be spaCy's `zh_core_web_sm`.
"""

import sys
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import csdg_allennlp
from benchmarks.harness import header, row
from benchmarks.peers import SPACY_MODEL
from csdg_allennlp import Sentence, Word
from csdg_allennlp.formats.reading import corpus_records
from csdg_allennlp.scoring import metrics as scoring

Parse = Callable[[Iterable[Sentence]], Iterator[Sentence]]
NAMES = ("human", "place", "organization")
# Each score's file, its metric, and the entity types that count.
SCORES = {
    **{
        f"Words: {name}": (f"words/{name}.dev.txt", "words", ())
        for name in ("gcdt", "novels", "medicine", "patents")
    },
    **{
        f"Names: {name}": (f"names/{name}.dev.jsonl", "entities", NAMES)
        for name in ("msra", "clue", "wikipedia", "weibo")
    },
    "Names: modern": ("modern/dev.jsonl", "entities", NAMES),
    "Products: modern": ("modern/dev.jsonl", "entities", ("product",)),
}
TYPES = {"PERSON": "human", "ORG": "organization", "PRODUCT": "product"}
TYPES |= dict.fromkeys(("GPE", "LOC", "FAC"), "place")


def by_spacy(nlp: Any, unparsed: Iterable[Sentence]) -> Iterator[Sentence]:
    for doc in nlp.pipe(one.text for one in unparsed):
        forms = [token.text for token in doc if not token.is_space]
        sentence = Sentence.from_words([Word(*one) for one in enumerate(forms, 1)], doc.text)
        sentence.names = [(e.start_char, e.end_char, TYPES.get(e.label_, "")) for e in doc.ents]
        yield sentence


def load(*model: str) -> Parse:
    if model != (SPACY_MODEL,):
        return csdg_allennlp.load(*model).parse_records
    import spacy

    return partial(by_spacy, spacy.load(SPACY_MODEL))


def f_score(data: Path, parse: Parse, title: str) -> float:
    """One of `SCORES`, from raw text."""
    name, metric, types = SCORES[title]
    gold = [record for record in corpus_records(data / name) if isinstance(record, Sentence)]
    counts = scoring.Counts()
    for expected, own in zip(gold, parse(Sentence(one.text) for one in gold), strict=True):
        counts.update(
            scoring.word_counts(expected, own)
            if metric == "words"
            else scoring.entity_counts(expected, own, types)
        )
    return scoring.span_metrics(counts)[metric]


def main(data: str, *model: str) -> None:
    parse = load(*model)
    header("Corpus", "F1")
    for title in SCORES:
        row(title, f"{f_score(Path(data), parse, title):.1f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
