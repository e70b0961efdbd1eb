"""A model's scores on SemEval: `python -m benchmarks.accuracy DATA [MODEL] [--split dev]`."""

import argparse
from dataclasses import replace

from opencc import OpenCC

import csdg_allennlp
from benchmarks.harness import header, row
from csdg_allennlp import Sentence
from csdg_allennlp.doc.events import CORE_LABELS
from csdg_allennlp.scoring import calibration
from csdg_allennlp.scoring import metrics as scoring

INPUTS = {
    "words and POS": lambda sentence: sentence,
    "words": lambda sentence: [word.form for word in sentence.words],
    "raw text": lambda sentence: Sentence(sentence.text),
}
SCRIPTS = {"Taiwan": "s2tw", "Hong Kong": "s2hk"}
KEYS = ("LF", "UF", "NLF", "words", "POS")


def role_f1(pairs: list[tuple[Sentence, Sentence]], core: bool) -> float:
    """A role is right when its predicate, its label and its whole phrase are."""
    gold, found = (
        {
            (number, frame.predicate.start, frame.predicate.end, role.label, role.start, role.end)
            for number, sentence in enumerate(side)
            for frame in sentence.frames
            for role in frame.roles
            if not core or role.label in CORE_LABELS
        }
        for side in zip(*pairs, strict=True)
    )
    return 200 * len(gold & found) / (len(gold) + len(found))


def converted(sentence: Sentence, converter: OpenCC) -> Sentence:
    text = converter.convert(sentence.text)
    words = [replace(word, form=text[word.start : word.end]) for word in sentence.words]
    return replace(sentence, text=text, words=words)


def report(domain: str, title: str, gold: list[Sentence], given: str) -> None:
    parsed = (document[0] for document in parser.pipe(map(INPUTS[given], gold)))
    pairs = list(zip(gold, parsed, strict=True))
    metrics = scoring.graph_metrics(scoring.total(scoring.graph_counts, pairs))
    metrics |= scoring.span_metrics(scoring.total(scoring.word_counts, pairs))
    scores = [*(metrics[key] for key in KEYS), role_f1(pairs, False), role_f1(pairs, True)]
    error = ""
    if given != "raw text":
        error = f"{calibration.calibration_error(calibration.arc_outcomes(pairs)):.3f}"
    row(domain, title, *(f"{score:.2f}" for score in scores), error)


command = argparse.ArgumentParser()
command.add_argument("data")
command.add_argument("model", nargs="?")
command.add_argument("--split", choices=("dev", "test"), default="test")
args = command.parse_args()
parser = csdg_allennlp.load(args.model)
header("Domain", "Given", *KEYS, "Roles", "Core roles", "Calibration error")
for domain in "news", "text":
    sentences = list(csdg_allennlp.read(f"{args.data}/semeval16/{domain}.{args.split}.conll"))
    for given in INPUTS:
        report(domain, given, sentences, given)
    for region, conversion in SCRIPTS.items():
        converter = OpenCC(conversion)
        traditional = [converted(sentence, converter) for sentence in sentences]
        report(domain, f"raw text, in {region}'s script", traditional, "raw text")
