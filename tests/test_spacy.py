import shutil
import sys

import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.tokens import Doc, DocBin

from csdg_allennlp.runtime.bundle import DEFAULT_MODEL
from tests.support import run


def pipeline(**settings):
    tokenizer = {"@tokenizers": "csdg.Tokenizer.v1", **settings}
    nlp = spacy.blank("zh", config={"nlp": {"tokenizer": tokenizer}})
    nlp.add_pipe("csdg", config={"model": settings.get("model")})
    return nlp


@pytest.fixture(scope="module")
def nlp():
    return pipeline()


def summary(doc):
    graph = [[(head and head.i, label) for head, label, _ in token._.heads] for token in doc]
    return [(t.text, t.tag_, t.head.i, t.dep_, t.ent_type_, t.is_sent_start) for t in doc], graph


def test_tags_entities_tree_and_graph(nlp):
    doc = nlp("妈妈用锅熬小米。  老师请我们去北京。")
    assert [sentence.root.text for sentence in doc.sents] == ["熬", "请"]
    assert (doc[2].text, doc[2].tag_, doc[2].pos_, doc[2].dep_, doc[2].head.text) == (
        "锅",
        "NN",
        "NOUN",
        "Tool",
        "熬",
    )
    assert ("北京", "place") in [(entity.text, entity.label_) for entity in doc.ents]
    us = next(token for token in doc if token.text == "我们")
    assert {(head.text, label) for head, label, _ in us._.heads} == {("请", "Datv"), ("去", "Agt")}
    assert [token.text for token, *_ in doc[3]._.dependents] == ["妈妈", "锅", "小米", "。"]


@settings(max_examples=40)
@given(st.text("猫睡了。a \n\t\u3000😀"))
def test_text_survives_and_each_sentence_has_one_root(nlp, text):
    doc = nlp(text)
    assert doc.text == text
    assert all([token.dep_ for token in span].count("ROOT") == 1 for span in doc.sents)


def test_a_docs_own_tokens_are_parsed_and_pipe_agrees(nlp):
    doc = nlp(Doc(nlp.vocab, ["小猫睡", "了", "。", "狗", "跑"], [False] * 5))
    assert [[token.text for token in span] for span in doc.sents] == [
        ["小猫睡", "了", "。"],
        ["狗", "跑"],
    ]
    texts = ["猫睡了。狗跑了。", "", " ", "他来了"]
    assert list(map(summary, nlp.pipe(texts))) == [summary(nlp(text)) for text in texts]


def test_docs_survive_docbin(nlp):
    doc = nlp("老师请我们去北京。")
    stored = DocBin(docs=[doc], store_user_data=True).to_bytes()
    assert [summary(one) for one in DocBin().from_bytes(stored).get_docs(nlp.vocab)] == [
        summary(doc)
    ]


def test_a_saved_pipeline_stands_alone_and_is_found_by_entry_points(tmp_path):
    own = tmp_path / "own"
    own.mkdir()
    (own / "words").write_text("用锅熬\n")
    nlp = pipeline(model=shutil.copy(DEFAULT_MODEL, own), dictionary=str(own / "words"))
    nlp.to_disk(tmp_path / "saved")
    shutil.rmtree(own)
    code = "import spacy; print([(t.text, t.dep_) for t in spacy.load('saved')('妈妈用锅熬小米')])"
    assert (
        "('妈妈', 'Agt'), ('用锅熬', 'ROOT')"
        in run(sys.executable, "-c", code, cwd=tmp_path).stdout
    )


def named_graph(doc):
    return {t.text: [(head and head.text, label) for head, label, _ in t._.heads] for t in doc}


def test_the_graph_outlasts_merging_cutting_and_joining(nlp):
    doc = nlp("小猫在树下睡了。老师请我们去北京。")
    first, second = (named_graph(sentence) for sentence in doc.sents)
    assert len(second["我们"]) == 2
    parts = [sentence.as_doc(copy_user_data=True) for sentence in doc.sents]
    assert [named_graph(part) for part in parts] == [first, second]
    joined = Doc.from_docs([nlp(sentence.text) for sentence in reversed(list(doc.sents))])
    assert [named_graph(sentence) for sentence in joined.sents] == [second, first]
    assert named_graph(list(doc.sents)[1].as_doc())["我们"] == second["我们"][:1]
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc.char_span(2, 5))
    merged, after = (named_graph(sentence) for sentence in doc.sents)
    assert after == second and merged["在树下"] == [("睡", "Loc")]


def test_the_error_handler_gets_a_bad_doc_and_the_rest_go_on():
    nlp, seen = pipeline(), []
    nlp.set_error_handler(
        lambda name, _, docs, error: seen.append((name, len(docs[0]), str(error)))
    )
    long = Doc(nlp.vocab, ["猫"] * 1001, sent_starts=[True] + [False] * 1000)
    assert [doc.text for doc in nlp.pipe([long, "猫睡了。"])] == ["猫睡了。"]
    assert seen == [("csdg", 1001, "the sentence has 1,001 words; the limit is 1,000")]


def test_each_text_is_encoded_once_and_in_a_batch(monkeypatch):
    nlp, batches = pipeline(threads=1), []
    steps = nlp.tokenizer.parser.engine.steps.model
    encode = steps.encode
    monkeypatch.setattr(steps, "encode", lambda jobs: batches.append(len(jobs)) or encode(jobs))
    found = nlp.pipe([("猫睡了。", 1), ("狗跑了。", 2)], as_tuples=True)
    assert [(doc[1].dep_, number) for doc, number in found] == [("ROOT", 1), ("ROOT", 2)]
    assert batches == [2] and "parser" not in vars(nlp.get_pipe("csdg"))


def test_frames_are_spans(nlp):
    (frame,) = nlp("他来了。 妈妈没有熬小米。")._.frames[1:]
    assert (frame.predicate.text, frame.negated) == ("熬", True)
    roles = [(role.span.start_char, role.span.text, role.span.label_) for role in frame.roles]
    assert roles[0] == (5, "妈妈", "Agt") and roles[1][:2] == (10, "小米")


def test_frames_equal_those_of_the_plain_api_after_storing(nlp, parser):
    text = "市文化和旅游局拒绝批准这个项目，要求企业整改。"
    stored = DocBin(docs=[nlp(text)], store_user_data=True).to_bytes()
    (doc,) = DocBin().from_bytes(stored).get_docs(nlp.vocab)
    expected = [
        (f.predicate.form, f.negated, f.modality, [(r.text, r.inferred) for r in f.roles])
        for f in parser(text)[0].frames
    ]
    assert expected == [
        (f.predicate.text, f.negated, f.modality, [(r.span.text, r.inferred) for r in f.roles])
        for f in doc._.frames
    ]
    assert expected[1][:3] == ("批准", True, "possible")


def test_a_split_token_stays_whole_in_its_role(nlp):
    doc = nlp("妈妈买了手机。")
    with doc.retokenize() as retokenizer:
        retokenizer.split(doc[3], ["手", "机"], [(doc[3], 1), doc[1]])
    assert [role.span.text for role in doc._.frames[0].roles] == ["妈妈", "手机"]


def test_blocked_tokens_get_no_entity(nlp):
    doc = nlp.make_doc("他从北京去上海。")
    doc.set_ents([], blocked=[doc.char_span(2, 4)], default="missing")
    assert [span.text for span in nlp(doc).ents] == ["上海"]
