"""Each loss against a value worked out another way, and each head on the data it learned from."""

import itertools
import math

import pytest
import torch
from allennlp.data import Vocabulary

import csdg_allennlp
from csdg_allennlp import InputError
from csdg_allennlp.doc.events import CORE_LABELS
from csdg_allennlp.doc.sentence import marked_types
from csdg_allennlp.formats.json_format import from_json
from csdg_allennlp.formats.reading import corpus_records, read_sentences
from csdg_allennlp.plugin.archives import open_archive
from csdg_allennlp.plugin.dataset_readers.fields import TargetsField
from csdg_allennlp.plugin.dataset_readers.indexers import WordPieceIndexer
from csdg_allennlp.plugin.heads.base import Example, Target
from csdg_allennlp.plugin.heads.entities import EntitiesHead
from csdg_allennlp.plugin.heads.events import EventsHead
from csdg_allennlp.plugin.heads.graph import PairsAndHeads, dense_arcs, label_loss
from csdg_allennlp.plugin.heads.roles import RolesHead
from csdg_allennlp.plugin.heads.tags import PosHead
from csdg_allennlp.plugin.heads.tree import label_margin_loss, tree_hinge_loss
from csdg_allennlp.plugin.heads.words import WordsHead
from tests.support import ROOT, arcs_of, events_of, metrics_of, train

TOKENIZER = WordPieceIndexer(str(ROOT / "fixtures/tiny_transformer")).tokenizer


def target(*entries):
    return Target(
        torch.tensor([one[:-1] for one in entries]), torch.tensor([e[-1] for e in entries])
    )


def surprise(logit, wanted):
    p = 1 / (1 + math.exp(-logit))
    return -wanted * math.log(p) - (1 - wanted) * math.log(1 - p)


def share(logits, *indices):
    return sum(math.exp(logits[index]) for index in indices) / sum(map(math.exp, logits))


def targets_of(head, *records):
    sentences = [from_json(record, annotated=True) for record in records]
    fields = [
        TargetsField(Example(one, marked_types([one]), TOKENIZER), {head: ""}) for one in sentences
    ]
    vocab = Vocabulary.from_instances(fields)
    for field in fields:
        field.index(vocab)
    return vocab, fields[0].batch_tensors([one.as_tensor({}) for one in fields])[head.task]


def test_the_arc_loss_covers_only_annotated_words():
    logits = torch.randn(1, 5, 5, generator=torch.Generator().manual_seed(0))
    rows, mask = logits[0].tolist(), torch.tensor([[True, True, True, False]])
    # Word 1 has two heads, word 2 has no annotation, and a teacher is unsure of word 3.
    wanted = {1: {0: 1.0, 2: 0.0, 3: 1.0}, 3: {0: 0.0, 1: 0.6, 2: 0.2}}
    entries = [(0, word, head, p) for word in wanted for head, p in wanted[word].items() if p]
    edges = heads = 0
    for word, own in wanted.items():
        scores = [rows[word][head] for head in own]
        edges += sum(map(surprise, scores, own.values()))
        for index, p in enumerate(own.values()):
            heads -= p / sum(own.values()) * math.log(share(scores, index))
    loss = PairsAndHeads(edge_weight=0.3, head_weight=2)
    found = loss(logits, *dense_arcs(logits, target(*entries), mask))
    assert found.item() == pytest.approx(0.3 * edges + 2 * heads)


def test_the_label_loss_smooths_and_weighs():
    row = [1.0, -1.0, 0.5]
    costs = [-math.log(share(row, index)) for index in range(3)]
    found = label_loss(
        torch.tensor([row, row]), target((0, 1, 2, 0, 0.75), (0, 1, 2, 2, 0.25)), 0.1
    )
    assert found.item() == pytest.approx(
        0.9 * (0.75 * costs[0] + 0.25 * costs[2]) + sum(costs) / 30
    )


def test_margin_losses():
    gold = [torch.tensor(row) for row in ([0, 0], [1, 2], [0, 1])]
    scores = torch.tensor([[[0.0, 0, 0], [2, 0, 1.5], [0.5, 1, 0]]])
    # The other tree scores 1.5 + 0.5 and gets a bonus of 2; the gold one scores 3.
    assert tree_hinge_loss(scores, gold, [2], projective=True) == 1
    assert tree_hinge_loss(10 * scores, gold, [2], projective=True) == 0
    assert label_margin_loss(torch.tensor([[3.0, 1], [1, 1.5]]), torch.tensor([0, 1])) == 0.5


def test_the_word_loss_reads_each_units_first_piece():
    _, targets = targets_of(WordsHead, {"words": ["小猫", "ab", "睡"]}, {"text": "没有词"})
    logits = torch.tensor([[1.0, 2, -1, 9, 0.5], [9, 9, 9, 9, 9]])  # ab is two pieces
    expected = sum(map(surprise, [1, 2, -1, 0.5], [1, 0, 1, 1]))
    assert WordsHead(1, 1).loss({"words": logits}, targets).item() == pytest.approx(expected)


def test_the_tag_loss_skips_untagged_words():
    vocab, targets = targets_of(PosHead, {"words": ["猫", "睡", "了"], "pos": ["NN", None, "AS"]})
    logits = torch.randn(1, 3, 4)
    expected = -math.log(share(logits[0, 0].tolist(), 2) * share(logits[0, 2].tolist(), 3))
    assert PosHead(vocab, 1, 1).loss({"pos": logits}, targets).item() == pytest.approx(expected)


def test_the_entity_loss_leaves_room_for_types_that_a_corpus_ignores():
    records = [
        {"words": ["访华"], "text": "访华", "entities": [{"start": 1, "end": 2, "type": "place"}]},
        {"text": "小安", "entities": [{"start": 0, "end": 2, "type": "human"}]},
    ]
    vocab, targets = targets_of(EntitiesHead, *records)
    head = EntitiesHead(vocab, 1, 1)
    logits = torch.randn(2, 2, len(head.tags))
    allowed = [["O", "B-human", "I-human", "E-human", "S-human"], ["S-place"]]
    allowed += [["B-human"], ["E-human"]]
    expected = -sum(
        math.log(share(row, *map(head.tags.index, tags)))
        for row, tags in zip(logits.flatten(0, 1).tolist(), allowed, strict=True)
    )
    assert head.loss({"entities": logits}, targets).item() == pytest.approx(expected)


RUNS = {
    "words": [
        {"form": "猫", "heads": [{"head": 2, "label": "Agt"}], "understood": []},
        {"form": "想", "heads": [{"head": 0, "label": "Root"}], "event": "fact", "negated": True},
        {"form": "跑", "heads": [{"head": 2, "label": "dCont"}], "event": "possible"},
    ]
}
RUNS["words"][0]["understood"].append({"head": 3, "label": "Exp"})


def test_the_event_loss_covers_every_word_and_the_negation_of_predicates():
    _, targets = targets_of(EventsHead, RUNS, {"words": ["没有", "标注"]})
    classes, negated = torch.randn(2, 3, 5), torch.randn(2, 3)
    expected = -sum(math.log(share(classes[0, word].tolist(), word)) for word in range(3))
    expected += 2 * (surprise(negated[0, 1], 1) + surprise(negated[0, 2], 0))
    loss = EventsHead(1, 1, 1).loss({"events": classes, "negated": negated}, targets)
    assert loss.item() == pytest.approx(expected)


def test_the_role_loss_pairs_each_predicate_with_each_other_word():
    _, targets = targets_of(RolesHead, RUNS)
    logits, of_words, of_predicates = torch.randn(1, 2, 5, 5), *torch.randn(2, 1, 5, 10)
    roles = {(0, 1, 2): "Agt", (0, 1, 3): "Exp", (1, 3, 2): "Cont"}  # by side, word and predicate
    expected = sum(
        surprise(logits[0, side, word, predicate], (side, word, predicate) in roles)
        for side, word, predicate in itertools.product((0, 1), (1, 2, 3), (2, 3))
        if word != predicate
    )
    for (_, word, predicate), label in roles.items():
        scores = (of_words[0, word] + of_predicates[0, predicate]).tolist()
        expected -= 0.3 * math.log(share(scores, CORE_LABELS.index(label)))
    values = {
        "roles": logits,
        "word_role_labels": of_words,
        "predicate_role_labels": of_predicates,
        "word_mask": torch.tensor([[True, True, True, False]]),
    }
    assert RolesHead(1, 1).loss(values, targets).item() == pytest.approx(expected)


@pytest.mark.parametrize("form", ["archive", "bundle"])
def test_every_head_overfits_its_own_corpus(form, mixed, tmp_path, csdg):
    csdg("export", mixed, "-o", tmp_path / "bundle", "--precision", "fp32")
    parser = csdg_allennlp.load(mixed if form == "archive" else tmp_path / "bundle")
    for gold in read_sentences("fixtures/train.tagged.conll"):
        (found,) = parser(gold.text)  # words.txt splits some of these otherwise
        assert [(w.form, w.pos, w.knowledge) for w in found.words] == [
            (w.form, w.pos, w.knowledge) for w in gold.words
        ]
        assert [set(own) for own in arcs_of(found)] == [set(own) for own in arcs_of(gold)]
    for gold in corpus_records("fixtures/names.jsonl"):
        for item in gold.text, list(gold.text):
            names = parser(item)[0].names
            assert [
                one for one in names if one[2] in ("human", "place", "organization")
            ] == gold.names
    for gold in read_sentences("fixtures/events.jsonl"):
        (found,) = parser(gold.text)
        assert found.marks_events and events_of(found) == events_of(gold)
    assert parser("猫睡了。")[0].names == [(0, 1, "animal")]  # a type of the knowledge tags alone


def test_validation_reports_every_layer(mixed):
    metrics = metrics_of(mixed)
    for key in "LF", "raw_LF", "words", "POS", "entities", "predicates", "negated", "roles":
        assert metrics[f"best_validation_{key}"] == 100


def test_another_convention_has_a_head_of_its_own(mixed):
    model = open_archive(mixed)[0]
    ids = torch.tensor([TOKENIZER(list("小猫喝牛奶。")).ids])
    states = model.network.encode(ids, ids > 0)["states"]
    main, other = (
        (model.heads[key](states)["words"][0] > 0).tolist() for key in ("words", "other-words")
    )
    assert (main, other) == ([True, False, True, True, False, True], [True] * 6)


NO_ARCS = """transformer:: 'fixtures/tiny_transformer', validation_data_path: self.train_data_path,
    embedder+:: {piece_dropout: 0}, data_loader+: {batch_tokens: 40}, trainer+: {
      num_epochs: 30, validation_metric: '+words', optimizer: {type: 'fused_adamw', lr: 0.004}},"""


def test_a_model_learns_from_words_alone(tmp_path, csdg):
    changes = NO_ARCS + "train_data_path: 'fixtures/words.txt'"
    archive = train("training_configs/best.jsonnet", tmp_path, changes)
    csdg("export", archive, "-o", tmp_path / "bundle")
    (sentence,) = csdg_allennlp.load(tmp_path / "bundle")("苹果树很高。")
    assert [(w.form, w.heads) for w in sentence.words] == [
        (w, []) for w in "苹果树 很 高 。".split()
    ]


@pytest.mark.parametrize(("year", "disputed"), [("1355 年", ["dates"]), ("1355年", [])])
def test_a_model_has_the_conventions_of_most_of_its_corpus(year, disputed, tmp_path, csdg):
    (tmp_path / "words").write_text(f"{year} 的 书\n" * 8 + "1400 年 的 画\n1500年 的 画\n")
    changes = NO_ARCS + f"train_data_path: '{tmp_path / 'words'}'"
    csdg("export", train("training_configs/best.jsonnet", tmp_path, changes), "-o", tmp_path / "b")
    parser = csdg_allennlp.load(tmp_path / "b")
    assert parser.engine.steps.model.spec.disputed_rules == disputed
    assert [word.form for word in parser("1355年的书")[0].words] == f"{year} 的 书".split()


def test_a_task_needs_a_corpus_in_the_main_convention(tmp_path):
    changes = NO_ARCS + "train_data_path: {path: 'fixtures/words.txt', convention: 'other'}"
    with pytest.raises(InputError, match="every corpus that marks words has a convention"):
        train("training_configs/best.jsonnet", tmp_path, changes)
