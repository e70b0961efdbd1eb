import itertools
from functools import cache

import networkx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from csdg_allennlp import Sentence, Word
from csdg_allennlp.decoding.graphs import MAX_HEADS, Decoder
from csdg_allennlp.decoding.names import NameDecoder, bioes_tags
from csdg_allennlp.decoding.trees import best_trees, eisner, is_projective
from csdg_allennlp.pipeline.spec import ModelSpec
from csdg_allennlp.pipeline.stages import Stages
from csdg_allennlp.pipeline.steps import Steps
from tests.support import assert_valid_graph


def crosses(heads):
    spans = [sorted(arc) for arc in enumerate(heads, 1)]
    return any(a < c < b < d for (a, b), (c, d) in itertools.permutations(spans, 2))


@cache
def all_trees(size):
    candidates = (h for h in itertools.product(range(size + 1), repeat=size) if h.count(0) == 1)
    edges = {h: networkx.DiGraph(list(zip(h, itertools.count(1)))) for h in candidates}
    return [list(heads) for heads, graph in edges.items() if networkx.is_arborescence(graph)]


def total(scores, heads):
    return sum(scores[word, head] for word, head in enumerate(heads, 1))


@pytest.mark.parametrize("seed", range(30))
def test_trees_are_the_best_by_brute_force(seed):
    lengths = [5, 1, 3, 4, 2, 5]
    scores = np.random.default_rng(seed).normal(size=(len(lengths), 6, 6))
    scores[:, :, 0] += seed % 3  # tempt the decoder with several roots
    if seed % 2:
        scores = scores.round()  # ties
    for projective, found in (
        (False, best_trees(scores, lengths, projective=False)),
        (True, best_trees(scores, lengths, projective=True)),
        (True, eisner(scores, lengths)),
    ):
        for own, length, heads in zip(scores, lengths, found, strict=True):
            allowed = [tree for tree in all_trees(length) if not (projective and crosses(tree))]
            assert heads in allowed
            assert total(own, heads) == pytest.approx(max(total(own, tree) for tree in allowed))


def test_projectivity_agrees_with_its_definition():
    assert all(is_projective(tree) != crosses(tree) for tree in all_trees(5))


@given(st.integers(2, 9).flatmap(lambda size: arrays(np.float32, (1, size, size))))
def test_any_scores_give_a_valid_graph(scores):
    sentence = Sentence.from_words([Word(number, "字") for number in range(1, scores.shape[1])])
    spec = ModelSpec(["Root", "Agt"], "Root", Decoder())

    def network(stage, values):
        if stage == "score_arcs":
            return {"arcs": scores, "as_dependent": scores, "as_head": scores}
        return {"labels": [[9.0, np.nan]] * len(values["heads"])}

    Steps([Stages(spec, network)]).analyse_words([sentence], {})
    assert_valid_graph(sentence)
    assert all(0 <= arc.probability <= 1 for word in sentence.words for arc in word.heads)


@pytest.mark.parametrize("seed", range(30))
def test_a_confident_arc_is_left_out_only_for_a_cycle(seed):
    scores = np.random.default_rng(seed).normal(size=(6, 6))
    arcs = Decoder("dag", 0.5)(scores)
    assert [head for _, head in arcs[:5]] == max(all_trees(5), key=lambda tree: total(scores, tree))
    graph = networkx.DiGraph([(head, word) for word, head in arcs])
    for word, head in itertools.permutations(range(1, 6), 2):
        expected = scores[word, head] > 0 and not networkx.has_path(graph, word, head)
        assert (word, head) in arcs[:5] or ((word, head) in arcs) == expected


def test_the_papers_rule_is_a_plain_threshold():
    scores = np.array([[9.0, 9, 9, 9], [0, 9, 3.0, 0], [0, 4, 0, 0], [2.9, 0, 0, 0]])
    assert Decoder("threshold", 0.95)(scores) == [(2, 1), (1, 2)]


def test_an_untrained_model_cannot_choose_all_pairs():
    assert len(Decoder()(np.ones((201, 201)))) <= 200 * (MAX_HEADS + 1)


@pytest.mark.parametrize("seed", range(10))
def test_nested_cycles_give_networkxs_best_tree(seed):
    scores = np.random.default_rng(seed).normal(size=(25, 25))
    scores = scores + 3 * scores.T  # words that prefer each other
    graph = networkx.DiGraph()
    for word, head in itertools.permutations(range(25), 2):
        if word:
            graph.add_edge(head, word, weight=scores[word, head] - 1000 * (head == 0))
    best = networkx.maximum_spanning_arborescence(graph)
    expected = [next(best.predecessors(word)) for word in range(1, 25)]
    assert best_trees(scores[None], [24], projective=False) == [expected]


def all_names(first, length):
    yield []
    for start, stop in itertools.combinations(range(first, length + 1), 2):
        for kind, rest in itertools.product("xy", list(all_names(stop, length))):
            yield [(start, stop, kind), *rest]


@pytest.mark.parametrize("seed", range(30))
def test_names_are_the_best_valid_spans_by_brute_force(seed):
    tags, length = ["O", *(f"{p}-{kind}" for kind in "xy" for p in "BIES")], 1 + seed % 5
    scores = np.random.default_rng(seed).normal(size=(length, len(tags)))

    def score(spans):
        return sum(scores[at, tags.index(tag)] for at, tag in enumerate(bioes_tags(spans, length)))

    assert NameDecoder(tags)(scores) == max(all_names(0, length), key=score)
