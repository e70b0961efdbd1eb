"""Making a corpus: choosing sentences, checking corrections, and completing graphs."""

import json
import random

from csdg_allennlp import Arc, Sentence, Word
from csdg_allennlp.apps.choosing import most_doubtful
from csdg_allennlp.formats.reading import read_sentences
from tests.support import arcs_of, assert_valid_graph, rows


def doubted(text, confidence):
    heads = [Arc(0, "Root", 1, confidence)]
    return Sentence.from_words([Word(*one, heads=heads) for one in enumerate(text, 1)])


def test_doubtful_sentences_come_first_unless_they_repeat_the_chosen():
    pool = [
        ("天地人", 0.9),
        ("甲乙丙", 0.2),
        ("甲乙丙", 0.2),
        ("甲乙丁", 0.25),
        ("子丑寅", 0.4),
        ("！", 0),
    ]
    chosen = most_doubtful((doubted(*one) for one in pool), 9)
    assert [one.text for one in chosen] == ["甲乙丙", "子丑寅", "甲乙丁", "天地人", "！"]


def test_choosing_needs_confidences(csdg, tmp_path):
    csdg("parse", "fixtures/dev.conll", "-o", tmp_path / "all.jsonl")
    assert csdg("choose", tmp_path / "all.jsonl", "-n", 2, "-o", tmp_path / "two.conllu")[0] == 0
    assert len(list(read_sentences(tmp_path / "two.conllu"))) == 2
    assert csdg("check", tmp_path / "two.conllu")[:2] == (0, "")
    assert "no confidences" in csdg("choose", tmp_path / "two.conllu")[2]


def test_check_names_each_fault_by_its_line(csdg, tmp_path):
    text = rows("1 猫 2 Agtt", "2 睡 0 Root", "3 了 _ _") + rows("1 甲 2 Agt", "2 乙 1 Mine")
    text += "# a note\n" + rows("1 来 0 Root", "2 去 0 Root").replace("_\t_\n\n", "1:eCoo\t_\n\n")
    text += rows("1 来 0 Root", "2 去 0 Root") + rows("1 错 7 Agt")
    (path := tmp_path / "a.conllu").write_text(text)
    status, out, _ = csdg("check", path, "--label", "Mine")
    assert status == 1 and out.replace(f"{path}:", "").splitlines() == [
        "1: word 1: unknown label Agtt, like Agt",
        "3: word 3: no head",
        "5: the sentence has a cycle through words 1 → 2 → 1",
        "5: the sentence has no root",
        "10: word 2: HEAD and DEPREL say 0:Root, but DEPS says 1:eCoo; change both",
        "13: the sentence has several roots",
        "15: head 7 is out of range: the sentence has 1 words",
    ]


def test_an_editors_spelling_of_the_root_is_no_fault(csdg, tmp_path):
    saved = csdg("parse", "--text", "猫睡了。")[1].replace("\tRoot\t", "\troot\t")
    (path := tmp_path / "a.conllu").write_text(saved)
    assert "\troot\t0:Root" in saved and csdg("check", path)[0] == 0
    assert arcs_of(next(read_sentences(path)))[1] == [(0, "Root")]


def completed(csdg, folder, sentences):
    (folder / "in.jsonl").write_text("".join(json.dumps(s.to_json()) + "\n" for s in sentences))
    assert csdg("parse", folder / "in.jsonl", "--keep-arcs", "-o", folder / "out.conllu")[0] == 0
    return list(read_sentences(folder / "out.conllu"))


def test_any_part_of_a_graph_is_kept_and_completed_without_a_cycle(csdg, tmp_path):
    generator, partial = random.Random(0), []
    for _ in range(150):
        words = [Word(*one) for one in enumerate("老师 请 我们 明天 去 北京 。".split(), 1)]
        root, *others = order = generator.sample(words, len(words))
        root.heads = [Arc(0, "Root")] * generator.randrange(2)
        for count, word in enumerate(others, 1):
            heads = generator.sample(order[:count], min(count, generator.choice([0, 0, 1, 2])))
            word.heads = [Arc(head.id, "Mine") for head in heads]
        partial.append(Sentence.from_words(words))
    for given, whole in zip(partial, completed(csdg, tmp_path, partial), strict=True):
        assert_valid_graph(whole)
        pairs = zip(arcs_of(given), arcs_of(whole), strict=True)
        assert all(own == found for own, found in pairs if own)


def test_a_kept_head_gets_a_label_and_a_half_correction_is_refused(csdg, tmp_path):
    (path := tmp_path / "a.conllu").write_text(
        rows("1 他 _ _", "2 买 _ _", "3 书 2 _", "4 了 1 Mine")
    )
    out = csdg("parse", path, "--keep-arcs", "--output", "jsonl")[1]
    arcs = [(arc["head"], arc["label"]) for w in json.loads(out)["words"] for arc in w["heads"]]
    assert arcs == [(2, "Agt"), (0, "Root"), (2, "Pat"), (1, "Mine")]
    path.write_text(path.read_text().replace("Mine\t_", "Mine\t2:mTone"))
    status, _, err = csdg("parse", path, "--keep-arcs")
    assert status == 1 and "word 4: HEAD and DEPREL say 1:Mine" in err
