"""Word and entity F1 on the dev files of words/ and names/.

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

CORPORA = {
    "words": ("gcdt.dev.txt", "novels.dev.txt", "medicine.dev.txt", "patents.dev.txt"),
    "names": ("msra.dev.jsonl", "clue.dev.jsonl", "wikipedia.dev.jsonl", "weibo.dev.jsonl"),
}
TYPES = {"PERSON": "human", "ORG": "organization"} | dict.fromkeys(("GPE", "LOC", "FAC"), "place")


def by_spacy(nlp: Any, unparsed: Iterable[Sentence]) -> Iterator[Sentence]:
    for doc in nlp.pipe(one.text for one in unparsed):
        forms = [token.text for token in doc if not token.is_space]
        sentence = Sentence.from_words([Word(*one) for one in enumerate(forms, 1)], doc.text)
        sentence.names = [(e.start_char, e.end_char, TYPES.get(e.label_, "")) for e in doc.ents]
        yield sentence


def load(*model: str) -> Callable[[Iterable[Sentence]], Iterator[Sentence]]:
    if model != (SPACY_MODEL,):
        return csdg_allennlp.load(*model).parse_records
    import spacy

    return partial(by_spacy, spacy.load(SPACY_MODEL))


def main(data: str, *model: str) -> None:
    parse = load(*model)
    header("Corpus", "F1")
    for folder, names in CORPORA.items():
        for name in names:
            records = corpus_records(Path(data, folder, name))
            gold = [record for record in records if isinstance(record, Sentence)]
            found = parse(Sentence(sentence.text) for sentence in gold)
            counts = scoring.Counts()
            for expected, own in zip(gold, found, strict=True):
                counts.update(scoring.layer_counts(expected, own, own, TYPES.values()))
            metrics = scoring.span_metrics(counts)
            row(f"{folder}/{name}", f"{metrics['words' if folder == 'words' else 'entities']:.1f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
