"""Teachers, and fine-tuning."""

import json
import re
from collections import defaultdict

import pytest

import csdg_allennlp
from csdg_allennlp.apps.finetune.checks import findings
from csdg_allennlp.apps.finetune.rehearsal import rehearsal
from csdg_allennlp.apps.finetune.run import _calibration_sample
from csdg_allennlp.doc.events import core_roles
from csdg_allennlp.doc.sentence import marked_types
from csdg_allennlp.formats.conll import conll_records
from csdg_allennlp.formats.reading import corpus_records, read_sentences
from tests.support import ROOT, TINY_GRAPHS, arcs_of, events_of, metrics_of, rows, train
from tests.test_formats import lines_of

GOLD = list(read_sentences(ROOT / "fixtures/train.conll"))
TEXT = "\n".join(one.text for one in GOLD)


@pytest.fixture
def taught(tmp_path, csdg):
    def run(*models, text=TEXT, kind="lines", more=()):
        (tmp_path / "raw").write_text(text)
        teachers = [part for model in models for part in ("--model", model)] + list(more)
        done = csdg("teach", tmp_path / "raw", "--input", kind, *teachers, "-o", tmp_path / "soft")
        assert done[0] == 0, done
        return list(corpus_records(tmp_path / "soft"))

    return run


def table(sentence, kind):
    return defaultdict(float, {tuple(entry[:-1]): entry[-1] for entry in sentence.soft[kind]})


def test_a_teacher_stores_its_parse_and_its_probabilities(mixed, taught):
    parser = csdg_allennlp.load(mixed)
    for sentence in taught(mixed):
        (parsed,) = parser(sentence.text)
        assert arcs_of(sentence) == arcs_of(parsed) and set(sentence.names) <= set(parsed.names)
        arcs, labels, starts = (table(sentence, kind) for kind in ("arcs", "labels", "words"))
        assert [at for (at,), p in starts.items() if p > 0.5] == [w.start for w in parsed.words]
        for word in parsed.words:
            head, label, probability, _ = word.heads[0]
            assert arcs[word.id, head] == pytest.approx(probability, abs=2e-4)
            own = {key[2]: p for key, p in labels.items() if key[:2] == (word.id, head)}
            assert max(own, key=own.get) == label and sum(own.values()) == pytest.approx(1, 0.01)


def test_several_teachers_are_averaged_by_name(mixed, taught):
    default, text = csdg_allennlp.runtime.bundle.DEFAULT_MODEL, "鸭 请 蜜蜂 扫 沙漠"
    first, second, both = (
        table(taught(*models, text=text, kind="corpus")[0], "pos")
        for models in ([mixed], [default], [mixed, default])
    )
    assert any(abs(first[key] - second[key]) > 0.5 for key in list(both))
    for key, share in both.items():
        assert share == pytest.approx((first[key] + second[key]) / 2, abs=0.05)


def test_a_teacher_of_graphs_has_no_say_in_words_names_or_tags(mixed, taught):
    default, text = csdg_allennlp.runtime.bundle.DEFAULT_MODEL, "鸭请蜜蜂扫沙漠"
    (alone,), (both,) = (
        taught(default, text=text, more=more) for more in ((), ("--graph-model", mixed))
    )
    assert [kind for kind in both.soft if both.soft[kind] != alone.soft[kind]] == ["arcs", "labels"]
    assert [word.knowledge for word in both.words] == [word.knowledge for word in alone.words]


def test_what_a_corpus_marks_is_kept(mixed, taught):
    record = {"text": "小安在北京开会。", "entities": [{"start": 5, "end": 7, "type": "event"}]}
    (sentence,) = taught(mixed, text=json.dumps(record), kind="corpus")
    assert sentence.names == [(0, 2, "human"), (3, 5, "place"), (5, 7, "event")]
    odd = (ROOT / "fixtures/dev.conll").read_text().replace("Agt", "Odd")
    first = taught(mixed, text=odd, kind="corpus")[0]
    assert first.words[0].heads[0].label == "Odd" and first.marks_events
    assert set(first.soft).isdisjoint(["words", "pos", "arcs", "labels"])
    flipped = (ROOT / "fixtures/events.jsonl").read_text().replace('"fact"', '"required"')
    first = taught(mixed, text=flipped, kind="corpus")[0]
    assert first.words[1].event == "required" and "events" not in first.soft


def test_a_teacher_stores_the_probabilities_of_events_and_roles(mixed, taught):
    gold = list(read_sentences("fixtures/events.jsonl"))
    found = taught(mixed, text="\n".join(one.text for one in gold))
    for sentence, expected in zip(found[:-1], gold, strict=False):
        assert events_of(sentence) == events_of(expected)
        likely = {
            kind: {key for key, share in table(sentence, kind).items() if share > 0.5}
            for kind in ("events", "negated", "roles")
        }
        assert likely == {
            "events": {(word.id, word.event or "none") for word in expected.words},
            "negated": {(word.id,) for word in expected.words if word.negated},
            "roles": set(core_roles(expected)),
        }


def test_the_small_student_learns_from_stored_targets(mixed, taught, tmp_path):
    taught(mixed)
    changes = TINY_GRAPHS.replace("fixtures/train.tagged.conll", str(tmp_path / "soft"))
    changes += "embedder+:: {architecture+: {hidden_size: 32, intermediate_size: 32,"
    changes += (
        "num_hidden_layers: 1}}, data_loader+: {batch_tokens: 40}, trainer+: {num_epochs: 25}"
    )
    metrics = metrics_of(train("training_configs/small.jsonnet", tmp_path, changes))
    assert metrics["best_validation_raw_LF"] > 85
    assert csdg_allennlp.load(tmp_path / "run/model.tar.gz")("猫睡了。")[0].words[1].event == "fact"


@pytest.mark.parametrize(("version", "kind"), [(1, "labels"), (2, "labels"), (2, "roles")])
def test_stored_targets_still_open(version, kind):
    sentence = next(corpus_records(f"tests/stored/targets-{version}.jsonl"))
    assert sentence.text == "猫睡了。" and table(sentence, kind)[1, 2, "Agt"] > 0.5


def test_finetuning_adds_labels_and_tags_and_keeps_other_tasks(mixed, tmp_path, csdg):
    corpus, out = tmp_path / "new.conll", tmp_path / "my.csdg"
    text = (ROOT / "fixtures/train.conll").read_text().replace("NN", "n").replace("Agt", "Doer")
    corpus.write_text(text * 20 + text.replace("\t4\tDoer", "\t40\tDoer", 1))
    status, printed, err = csdg("finetune", corpus, "--model", mixed, "--epochs", 25, "-o", out)
    assert status == 0 and "head 40 is out of range" in err, err
    before, after = map(float, re.search(r"LF, given words +(\S+) +(\S+)", printed).groups())
    assert before < after
    parser = csdg_allennlp.load(out)
    first = parser("猫睡了。")[0].words[0]
    assert (first.pos, first.heads[0].label, first.knowledge) == ("n", "Doer", "B-animal")
    assert (3, 5, "place") in parser("小安在北京开会。")[0].names
    assert [frame.negated for frame in parser("妹妹不喝咖啡。")[0].frames] == [True]
    config = (tmp_path / "my.csdg.training/config.jsonnet").read_text()
    assert "finetune(" in config and "rehearsal.jsonl" in config


def test_finetuning_spares_an_input_in_its_work_folder(tmp_path, csdg):
    model = tmp_path / "my.csdg.training/run/model.tar.gz"
    status, _, err = csdg(
        "finetune", "fixtures/words.txt", "--model", model, "-o", tmp_path / "my.csdg"
    )
    assert status == 1 and "would be replaced by this run" in err


def test_a_rehearsal_has_names_of_every_type_and_no_other_layer(parser):
    sentences = rehearsal(parser.engine, 1500)
    assert 1500 <= sum(len(one.text) for one in sentences) < 1600
    assert marked_types(sentences) == {"human", "place", "organization", "literary_work", "product"}
    assert all(not one.words and list(one.soft) == ["entities", "name_types"] for one in sentences)


def names_file(path, kind, names):
    frames = ["今年的_长得好。", "我们发现了_。", "_很常见。"]
    records = [
        {
            "text": f.replace("_", name),
            "entities": [{"start": f.index("_"), "end": f.index("_") + len(name), "type": kind}],
        }
        for name in names.split()
        for f in frames
    ]
    path.write_text("\n".join(map(json.dumps, records)))
    return path


def test_a_second_finetuning_keeps_the_types_of_the_first(tmp_path, csdg):
    crops = names_file(tmp_path / "crops", "crop", "水稻 小麦 玉米 大豆 高粱 棉花 油菜 花生")
    pests = names_file(tmp_path / "pests", "pest", "蚜虫 蝗虫 螟虫 飞虱 红蜘蛛 地老虎 粘虫 蓟马")
    first, second = tmp_path / "first", tmp_path / "second"
    assert csdg("finetune", crops, "-o", first)[0] == 0
    status, printed, err = csdg("finetune", pests, "--model", first, "-o", second)
    assert status == 0 and "new types: pest (2" in err, err
    assert float(re.search(r"Its types of names +- +(\S+)", printed)[1]) > 80
    assert "Earlier types, F1" in printed and "LF from raw text" in printed
    parser = csdg_allennlp.load(second)
    gold = [*corpus_records(crops), *corpus_records(pests)]
    assert sum(parser(one.text)[0].names[-1:] == one.names for one in gold) > 0.75 * len(gold)
    assert parser.engine.steps.model.spec.calibration != [1.0, 0.0]  # it is the starting model's
    status, _, err = csdg(
        "finetune", pests, "--model", first.rename(tmp_path / "moved"), "-o", second
    )
    assert status == 1 and "would forget its names of the types crop" in err


def test_slips_and_faulty_graphs_are_reported(parser):
    text = rows("1 猫 2 Agtt", "2 用 0 Root", "3 锅 2 tool") + rows("1 甲 2 Agt", "2 乙 1 Pat")
    sentences = list(conll_records(lines_of(text)))
    assert list(findings(sentences, parser.engine.steps.model.spec)) == [
        "new labels: Agtt (1, like Agt), tool (1, like Tool)",
        "faulty graphs, used as they are: f:5 has no root; f:5 has a cycle through words 1 → 2 → 1",
    ]


def test_too_few_dev_arcs_are_made_up_from_the_training_graphs(capsys):
    sample = _calibration_sample(GOLD[:1], GOLD * 3)
    arcs = [sum(word.pos != "PU" for word in sentence.words) for sentence in sample]
    assert sum(arcs[:-1]) < 100 <= sum(arcs) and "under 100 arcs" in capsys.readouterr().err
    assert _calibration_sample(GOLD * 3, GOLD) == GOLD * 3
