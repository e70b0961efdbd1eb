"""The event layer: how it is decoded, stored and scored."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.events import Found, Slot, count_filled_slots, count_modern, f_scores
from csdg_allennlp import Arc, InputError, Sentence, Word
from csdg_allennlp.decoding.graphs import Decoder
from csdg_allennlp.doc.events import CORE_LABELS, MODALITIES
from csdg_allennlp.formats.json_format import from_json
from csdg_allennlp.formats.reading import read_sentences
from csdg_allennlp.pipeline.spec import ModelSpec
from csdg_allennlp.pipeline.stages import Stages
from csdg_allennlp.pipeline.steps import Steps
from csdg_allennlp.scoring.calibration import role_outcomes
from csdg_allennlp.scoring.metrics import event_counts, span_metrics
from tests.support import ROOT, arcs_of, events_of
from tests.test_formats import formatted, written_and_read

GOLD = list(read_sentences(ROOT / "fixtures/events.jsonl"))


def decoded(role_logits, label_logits=(0, 0, 0.5), line=(1.0, 0.0)):
    """猫 想 跑, where 猫 hangs on 想. The roles are (side, word, predicate): logit."""
    arcs = np.full((1, 4, 4), -9.0, np.float32)
    arcs[0, [1, 2, 3], [2, 0, 2]] = 9
    roles = np.full((1, 2, 4, 4), -9.0, np.float32)
    for place, logit in role_logits.items():
        roles[0][place] = logit
    of_predicates = np.zeros((1, 4, len(CORE_LABELS)), np.float32)
    of_predicates[0, 3, CORE_LABELS.index("Exp")] = np.log(3)  # half of the four subjects' share
    values = {
        "arcs": arcs,
        "as_dependent": arcs,
        "as_head": arcs,
        # No class of 跑 beats "none", but together they do.
        "events": np.array([[[5, 0, 0, 0, 0], [0, 5, 0, 0, 0], [1, 0, 0.5, 0, 0]]], np.float32),
        "negated": np.array([[9, -1, 1]], np.float32),
        "roles": roles,
        "word_role_labels": np.zeros_like(of_predicates),
        "predicate_role_labels": of_predicates,
    }

    def network(stage, inputs):
        return values if stage == "score_arcs" else {"labels": [label_logits] * 3}

    labels = ["Root", "Agt", "Desc"]
    spec = ModelSpec(labels, "Root", Decoder(), finds_events=True, role_calibration=line)
    sentence = Sentence.from_words([Word(*one) for one in enumerate("猫想跑", 1)])
    Steps([Stages(spec, network)]).analyse_words([sentence], {})
    return sentence


def test_predicates_and_understood_roles_come_from_their_logits():
    # 猫 is no predicate, and 跑 cannot be its own subject.
    sentence = decoded({(0, 1, 3): np.log(4), (0, 2, 1): 9, (0, 3, 3): 9}, line=(1.0, np.log(6)))
    assert events_of(sentence) == [
        (None, False, [(3, "Exp")]),
        ("fact", False, []),
        ("possible", True, []),
    ]
    assert sentence.words[0].understood[0][2:] == (0.8, 0.8)  # 0.8 x 0.5, at six times the odds


@pytest.mark.parametrize(
    ("role", "description", "label", "understood"),
    [(-9, 0.5, "Desc", []), (3, 0.5, "Agt", []), (3, 9, "Desc", [(2, "Agt")])],
)
def test_the_role_head_settles_a_label_that_the_graph_is_unsure_of(
    role, description, label, understood
):
    sentence = decoded({(0, 1, 2): role}, (0, 0, description))
    assert (arcs_of(sentence)[0], events_of(sentence)[0][2]) == ([(2, label)], understood)


@st.composite
def layered(draw):
    words = [Word(number, "字", heads=[Arc(0, "Root")]) for number in range(1, 5)]
    for word in words:
        word.event = draw(st.sampled_from([None, *MODALITIES]))
        word.negated = bool(word.event) and draw(st.booleans())
    for word in words:
        heads = [one.id for one in words if one.event and one is not word and draw(st.booleans())]
        word.understood = tuple(Arc(head, draw(st.sampled_from(CORE_LABELS))) for head in heads)
    sentence = Sentence.from_words(words)
    sentence.marks_events = True
    return sentence


@pytest.mark.parametrize("output", ["jsonl", "conllu"])
@given(layered())
def test_json_and_conllu_keep_the_layer(output, sentence):
    again = written_and_read(sentence, output)
    assert again.marks_events and events_of(again) == events_of(sentence)
    assert formatted([again], output) == formatted([sentence], output)


@pytest.mark.parametrize(
    ("output", "old", "new", "message"),
    [
        ("jsonl", '"possible"', '"maybe"', "the event of word 4 must be one of fact"),
        ("jsonl", '"possible"', "[]", "the event of word 4 must be one of fact"),
        ("jsonl", '"negated": false', '"negated": "no"', "negated of word 2 must be true or"),
        ("jsonl", '"understood": [{"head": 4', '"understood": [{"head": 3', "with an event"),
        ("conllu", "4:Agt", "4:Loc", "role of word 1 must be one of Agt"),
        ("conllu", "4:Agt", "9:Agt", "with an event"),
        ("conllu", "4:Agt", "Agt", "Understood of word 1 is not head:label"),
        ("conllu", "Event=fact", "Negated=Yes", "word 2 is negated, but has no event"),
    ],
)
def test_faults_in_the_layer_are_named(output, old, new, message, tmp_path):
    (tmp_path / "f").write_text(formatted(GOLD[:1], output).replace(old, new))
    with pytest.raises(InputError, match=f"f:1: .*{message}"):
        list(read_sentences(tmp_path / "f"))


def test_a_model_without_the_heads_drops_the_layer_of_its_input(tmp_path, csdg):
    (tmp_path / "f").write_text(formatted(GOLD, "conllu"))
    out = csdg("parse", tmp_path / "f", "--model", "tests/stored/bundle-2.csdg")[1]
    assert "Event" not in out and "Understood" not in out and "\tRoot\t" in out


def changed_first(**changes):
    record = json.loads(formatted(GOLD[:1], "jsonl"))
    for number, own in changes.items():
        record["words"][int(number[1:]) - 1] |= own
    return from_json(record, annotated=True)


def test_the_metrics_of_the_layer():
    found = changed_first(w1={"understood": []}, w2={"negated": True}, w3={"event": "possible"})
    assert span_metrics(event_counts(GOLD[0], found)) == pytest.approx(
        {"predicates": 80, "negated": 0, "modality": 200 / 3, "roles": 200 / 3}
    )


def test_an_understood_role_is_right_where_the_gold_has_it_in_any_way():
    guesses = [(4, "Agt", 0.9), (2, "Agt", 0.8), (4, "Pat", 0.7)]
    arcs = [{"head": head, "label": label, "confidence": p} for head, label, p in guesses]
    outcomes = role_outcomes([(GOLD[0], changed_first(w1={"understood": arcs}))])
    assert outcomes.tolist() == [[0.9, 1], [0.8, 1], [0.7, 0]]


def test_the_benchmark_scores_frames_as_the_data_defines():
    events = [
        {"trigger": [2, 4], "subject": [[0, 2]], "object": [[4, 8]], "negated": True},
        {"trigger": [9, 10], "subject": [[0, 2]], "object": [], "modality": "possible"},
    ]
    subject, part = Slot((1, 2), (0, 2)), Slot((7, 8), (6, 8))
    found = [
        Found((3, 4), {"subject": [subject], "object": [part]}, True, "possible"),
        Found((9, 10), {"subject": [], "object": [subject]}, False, "possible"),
        Found((11, 12), {"subject": [subject], "object": []}, False, "fact"),
    ]
    assert f_scores(count_modern(events, found)) == pytest.approx(
        {"whole": 40, "predicates": 80, "slots": 400 / 7, "phrases": 200 / 7}
        | {"negated": 100, "modality": 200 / 3}
    )
    assert f_scores(count_filled_slots("some", events, found)) == pytest.approx({"some": 80})
