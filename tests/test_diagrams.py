import itertools
import random
from xml.etree import ElementTree

import pytest

from csdg_allennlp.display.layout import lay_out
from csdg_allennlp.display.relations import EVENTS, MARKERS, ROLES, explain
from csdg_allennlp.display.tags import POS_TAGS
from tests.support import ROOT, rows

SVG = "{http://www.w3.org/2000/svg}"


def texts(svg, tag="text"):
    return [element.text for element in ElementTree.fromstring(svg).iter(SVG + tag)]


def test_markup_stays_text_and_labels_have_tooltips(tmp_path, csdg):
    (tmp_path / "f").write_text(rows("1 <script>&\x01 2 rAgt", '2 "/> 0 <b>', '2 "/> 2 Loop'))
    svg = csdg("draw", tmp_path / "f")[1]
    assert {"<script>&\ufffd", '"/>', "<b>", "Loop"} <= set(texts(svg))
    assert "Common noun" in texts(svg, "title")[-1]
    assert "Agent" in texts(svg, "title")[0] and "施事" in texts(svg, "title")[0]
    assert "<script" not in csdg("draw", tmp_path / "f", "--format", "html")[1]


def test_gold_against_predicted(tmp_path, csdg):
    (tmp_path / "gold").write_text(rows("1 狗 0 Root") + rows("1 猫 2 Agt", "2 睡 0 Root"))
    (tmp_path / "ours").write_text(rows("1 狗 0 Root") + rows("1 猫 2 Exp", "2 睡 0 Root"))
    svg = csdg("draw", tmp_path / "ours", "--gold", tmp_path / "gold", "--sentence", 2)[1]
    assert texts(svg)[:3] == ["✗ Exp", "Agt", "Root"]


@pytest.mark.parametrize("seed", range(5))
def test_arcs_of_a_crowded_graph_share_no_line(seed):
    generator = random.Random(seed)
    arcs = [(0, 9)] + [tuple(generator.sample(range(1, 61), 2)) for _ in range(70)]
    _, routes, width = lay_out([18] * 60, arcs, [50] * len(arcs))
    assert all(0 < route.start < width and 0 < route.end < width for route in routes)
    for first, second in itertools.combinations(routes, 2):
        (left, right), (other_left, other_right) = sorted(first[:2]), sorted(second[:2])
        assert first.level != second.level or right < other_left or other_right < left
        assert not set(first[:2]) & set(second[:2])


def test_results_draw_themselves(parser):
    assert parser("猫睡了。狗跑了。")._repr_html_().count("<svg") == 2


def test_every_label_is_explained_as_in_the_docs(parser):
    assert all(map(explain, parser.engine.steps.model.spec.labels))
    assert set(parser.engine.steps.model.spec.features["pos"].tags[2:]) == set(POS_TAGS)
    page = (ROOT / "docs/relations.md").read_text()
    for label, (english, chinese) in (ROLES | EVENTS | MARKERS | POS_TAGS).items():
        assert f"| {label} | {english} | {chinese} |" in page
