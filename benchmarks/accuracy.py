"""A model's scores on the test split: `python -m benchmarks.accuracy DATA [MODEL]`."""

import sys

import csdg_allennlp
from benchmarks.harness import header, row
from csdg_allennlp.graphs import scoring
from csdg_allennlp.graphs.readers import read_sentences

data, *model = sys.argv[1:]
parser = csdg_allennlp.load(*model)
inputs = {
    "words and POS": lambda sentence: sentence,
    "words": lambda sentence: [word.form for word in sentence.words],
    "raw text": lambda sentence: csdg_allennlp.Sentence(
        "".join(word.form for word in sentence.words)
    ),
}
keys = ("LF", "UF", "NLF", "words", "POS")
header("Domain", "Given", *keys)
for domain in "news", "text":
    gold = list(read_sentences(f"{data}/semeval16/{domain}.test.conll"))
    for given, item in inputs.items():
        parsed = (document[0] for document in parser.pipe(map(item, gold)))
        pairs = list(zip(gold, parsed, strict=True))
        metrics = scoring.graph_metrics(scoring.total(scoring.graph_counts, pairs))
        metrics |= scoring.span_metrics(scoring.total(scoring.word_counts, pairs))
        row(domain, given, *(f"{metrics[key]:.2f}" for key in keys))
