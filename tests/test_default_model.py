"""Floors for the shipped model, about a point under its scores on the dev files."""

from functools import partial

import pytest

import csdg_allennlp
from benchmarks import events, layers
from csdg_allennlp import Sentence
from csdg_allennlp.scoring import metrics
from tests.support import DATA, needs_data

pytestmark = needs_data


def test_frames(parser):
    floors = {"whole": 62, "slots": 81, "phrases": 71, "negated": 92, "modality": 80}
    scores = events.scores(DATA, partial(events.by_ours, parser), ["modern"])
    assert all(scores[name] >= floor for name, floor in floors.items()), scores


@pytest.mark.parametrize(
    ("title", "floor"),
    [
        ("Words: gcdt", 95.5),
        ("Words: medicine", 90),
        ("Names: wikipedia", 77.5),
        ("Names: modern", 90),
        ("Products: modern", 65),
    ],
)
def test_words_and_names(parser, title, floor):
    assert layers.f_score(DATA, parser.parse_records, title) >= floor


@pytest.mark.parametrize(("domain", "floor"), [("news", 59), ("text", 71)])
def test_graphs_from_raw_text(parser, domain, floor):
    gold = list(csdg_allennlp.read(DATA / f"semeval16/{domain}.dev.conll"))
    pairs = zip(gold, parser.parse_records(Sentence(one.text) for one in gold), strict=True)
    assert metrics.graph_metrics(metrics.total(metrics.graph_counts, pairs))["LF"] >= floor
