"""Word and entity F1 on the dev files of words/ and names/.

`python -m benchmarks.layers DATA [MODEL]`, where MODEL may be spaCy's `zh_core_web_sm`.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import csdg_allennlp
from benchmarks.harness import header, row
from benchmarks.peers import SPACY_MODEL
from csdg_allennlp import Sentence, Word
from csdg_allennlp.graphs import scoring
from csdg_allennlp.graphs.corpora import corpus_records

CORPORA = {
    "words": ("gcdt.dev.txt", "novels.dev.txt", "medicine.dev.txt", "patents.dev.txt"),
    "names": ("msra.dev.jsonl", "clue.dev.jsonl", "wikipedia.dev.jsonl", "weibo.dev.jsonl"),
}
TYPES = {"PERSON": "human", "ORG": "organization"} | dict.fromkeys(("GPE", "LOC", "FAC"), "place")


def by_spacy(texts: list[str]) -> Iterator[Sentence]:
    import spacy

    for doc in spacy.load(SPACY_MODEL).pipe(texts):
        forms = [token.text for token in doc if not token.is_space]
        sentence = Sentence.from_words([Word(*one) for one in enumerate(forms, 1)], doc.text)
        sentence.names = [(e.start_char, e.end_char, TYPES.get(e.label_, "")) for e in doc.ents]
        yield sentence


def by_ours(texts: list[str], *model: str) -> Iterator[Sentence]:
    return csdg_allennlp.load(*model).parse_records(map(Sentence, texts))


def main(data: str, *model: str) -> None:
    header("Corpus", "F1")
    for folder, names in CORPORA.items():
        for name in names:
            records = corpus_records(Path(data, folder, name))
            gold = [record for record in records if isinstance(record, Sentence)]
            texts = [sentence.text for sentence in gold]
            found = by_spacy(texts) if model == (SPACY_MODEL,) else by_ours(texts, *model)
            counts = scoring.Counts()
            for expected, own in zip(gold, found, strict=True):
                counts.update(scoring.layer_counts(expected, own, own, TYPES.values()))
            metrics = scoring.span_metrics(counts)
            row(f"{folder}/{name}", f"{metrics['words' if folder == 'words' else 'entities']:.1f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
