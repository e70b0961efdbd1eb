"""A model's scores on the test split: `python -m benchmarks.accuracy DATA [MODEL]`."""

import sys

import csdg_allennlp
from benchmarks.harness import header, row
from csdg_allennlp import Sentence
from csdg_allennlp.graphs import scoring
from csdg_allennlp.graphs.frames import OBJECTS, SUBJECTS
from csdg_allennlp.pipeline import calibration

INPUTS = {
    "words and POS": lambda sentence: sentence,
    "words": lambda sentence: [word.form for word in sentence.words],
    "raw text": lambda sentence: Sentence(sentence.text),
}
KEYS = ("LF", "UF", "NLF", "words", "POS")


def role_f1(pairs: list[tuple[Sentence, Sentence]], core: bool) -> float:
    """A role is right when its predicate, its label and its whole phrase are."""
    gold, found = (
        {
            (number, frame.predicate.start, frame.predicate.end, role.label, role.start, role.end)
            for number, sentence in enumerate(side)
            for frame in sentence.frames
            for role in frame.roles
            if not core or role.label in SUBJECTS | OBJECTS
        }
        for side in zip(*pairs, strict=True)
    )
    return 200 * len(gold & found) / (len(gold) + len(found))


data, *model = sys.argv[1:]
parser = csdg_allennlp.load(*model)
header("Domain", "Given", *KEYS, "Roles", "Core roles", "Calibration error")
for domain in "news", "text":
    gold = list(csdg_allennlp.read(f"{data}/semeval16/{domain}.test.conll"))
    for given, item in INPUTS.items():
        parsed = (document[0] for document in parser.pipe(map(item, gold)))
        pairs = list(zip(gold, parsed, strict=True))
        metrics = scoring.graph_metrics(scoring.total(scoring.graph_counts, pairs))
        metrics |= scoring.span_metrics(scoring.total(scoring.word_counts, pairs))
        scores = [*(metrics[key] for key in KEYS), role_f1(pairs, False), role_f1(pairs, True)]
        error = (
            ""
            if given == "raw text"
            else f"{calibration.calibration_error(calibration.outcomes(pairs)):.3f}"
        )
        row(domain, given, *(f"{score:.2f}" for score in scores), error)
