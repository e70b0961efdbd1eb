import gzip
import io
import json
import os
import re
import shutil
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from csdg_allennlp import Arc, InputError, Sentence, Word
from csdg_allennlp.formats.conll import conll_records
from csdg_allennlp.formats.format import Source
from csdg_allennlp.formats.json_format import from_json
from csdg_allennlp.formats.lines import Line, read_lines
from csdg_allennlp.formats.reading import parsed_sentences, read_sentences
from csdg_allennlp.formats.registry import SENTENCE_FORMATS
from csdg_allennlp.jobs.writing import Output
from tests.support import DATA, ROOT, arcs_of, needs_data, rows, run

CLEAN = (ROOT / "fixtures/train.tagged.conll").read_text()
AWKWARD_CONLLU = """# newdoc
# text = Don't # _ New York
1-2\tDon't\t_\t_\t_\t_\t_\t_\t_\t_
1\tDo\tdo\tAUX\tVB\tMood=Imp|VerbForm=Fin\t0\troot\t0:root|3:acl:relcl\t_
2\tn't\tnot\tPART\t_\t_\t1\tadvmod\t1:advmod\t_
3\t#\t#\tSYM\tNN\t_\t1\tobl:npmod\t1:obl:in:loc\tNote=a b
3.1\tgo\tgo\tVERB\t_\t_\t_\t_\t1:conj\tCopyOf=1
4\t_\t_\tSYM\t_\t_\t1\tdep\t3.1:obj\t_
5\tNew York\tNew York\tPROPN\t_\t_\t1\tobj\t_\tSpaceAfter=No

"""


def lines_of(text):
    return [Line("f", *entry) for entry in enumerate(text.split("\n"), 1)]


def formatted(sentences, name):
    output, file = Output(name), io.BytesIO()
    output.write(output.pieces(sentences), file, pytest.fail)
    return file.getvalue().decode()


def written_and_read(sentence, name):
    (again,) = parsed_sentences(Source(iter(lines_of(formatted([sentence], name)))))
    return again


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        ("\ufeff" + CLEAN).encode("utf-16-be"),
        CLEAN.encode("gb18030"),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.replace("\t", "  ").encode(),
        CLEAN.replace("\n\n", "\n \t\n\n\n").encode(),
        CLEAN.replace("_\n", "_\t \n").rstrip().encode(),
    ],
    ids=range(9),
)
@pytest.mark.parametrize("sample", [200_000, 201, 202])
def test_files_as_users_save_them_read_alike(content, sample, tmp_path, csdg, monkeypatch):
    monkeypatch.setattr("csdg_allennlp.formats.lines._SAMPLE_BYTES", sample)
    (tmp_path / "saved").write_bytes(content)
    assert csdg("convert", tmp_path / "saved", "--to", "conll") == (0, CLEAN, "")


@given(st.text(st.characters(codec="utf-8", categories=["L", "N", "P", "S", "Zs"]), min_size=1))
def test_utf8_is_never_taken_for_another_encoding(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "line"
    path.write_text(text)
    assert [line.text for line in read_lines(path)] == [text]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("我們今天去台北看電影，然後到夜市吃東西。", "big5"),
        ("我們今天去台北看電影～約翰‧史密斯也到夜市吃東西。", "cp950"),
        ("我哋今日去睇戲，然後到夜市食嘢，佢哋都嚟。", "big5hkscs"),
        ("猫睡了。" * 90_000, "utf-8"),
        ("小猫在院子里睡着了。" * 20_000, "gb18030"),
    ],
    ids=["big5", "windows", "hong kong", "no ascii", "long gb18030"],
)
def test_chinese_encodings_are_read(text, encoding, tmp_path):
    (tmp_path / "f").write_bytes(text.encode(encoding))
    assert [line.text for line in read_lines(tmp_path / "f")] == [text]


@pytest.mark.parametrize("bad", [b"\xff", "狼非常饿".encode()[:-1]])
def test_a_stray_byte_spoils_only_its_line(bad, tmp_path, csdg):
    good = "小猫在院子里睡着了。\n".encode() * 5
    (tmp_path / "f").write_bytes(good + bad + b"\n" + good)
    status, out, err = csdg("parse", tmp_path / "f")
    assert (status, out.count("# text = 小猫在院子里睡着了。")) == (1, 10) and "f:6: " in err


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (("我們今天去台北看電影。\n" * 40 + "票價€5。").encode("cp950"), "--encoding"),
        ("小猫在院子里睡着了。\n".encode("gbk") * 40 + b"\xff\n", "--encoding"),
        (b"PK\x03\x04" + bytes(range(256)), ".docx"),
        (b"%PDF-1.7\n1 0 obj\n", "this is a PDF"),
        ("\n<!DOCTYPE html>\n<p>猫睡了。</p>".encode(), "this is HTML"),
    ],
    ids=range(5),
)
def test_what_is_no_text_of_a_known_encoding_is_refused_once(content, message, tmp_path, csdg):
    (tmp_path / "f").write_bytes(content)
    status, out, err = csdg("parse", tmp_path / "f")
    assert (status, out, err.count(message)) == (1, "", 1)


def test_a_gzipped_name_gets_gzip(tmp_path, csdg):
    csdg("parse", "--text", "猫睡了。", "-o", path := tmp_path / "o.jsonl.gz")
    assert json.loads(gzip.decompress(path.read_bytes()))["text"] == "猫睡了。"


@pytest.mark.parametrize(
    "options",
    ["o.xlsx", "g.graphml", "o.parquet.gz", "o.csv --output jsonl", "o.json --output roles"],
)
def test_no_output_gets_the_name_of_another_format(options, tmp_path, csdg):
    name, *more = options.split()
    status, _, err = csdg("parse", "--text", "猫", "-o", tmp_path / name, *more)
    assert (status, os.listdir(tmp_path)) == (1, []) and name in err


def test_a_correction_to_the_tree_alone_is_named(tmp_path, csdg):
    written = csdg("parse", "--text", "猫睡了。")[1]
    (tmp_path / "f").write_text(re.sub(r"\t2\t\w+\t", "\t3\tPat\t", written, count=1))
    status, _, err = csdg("convert", tmp_path / "f", "--to", "roles")
    line = 1 + written.count("# ")
    assert status == 1 and f"f:{line}: HEAD and DEPREL say 3:Pat, but DEPS says 2:" in err


def test_other_encodings_need_the_option(tmp_path, csdg):
    path = tmp_path / "french.conll"
    path.write_bytes(rows("1 café 0 Root").encode("latin-1"))
    status, _, err = csdg("convert", path, "--to", "conll")
    assert status == 1 and "french.conll" in err and "`encoding` option" in err
    assert csdg("convert", path, "--to", "conll", "--encoding", "latin-1")[1] == rows(
        "1 café 0 Root"
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (rows("1 猫 2 Agt", "2 睡 3 Root"), ":2: head 3 is out of range"),
        (rows("1 猫 -1 Agt"), ":1: head '-1' is not a word id"),
        (rows("1 猫 ² Agt"), ":1: head '²' is not a word id"),
        (rows("1 猫 3 Agt", "3 睡 0 Root"), ":2: expected word id 2, found '3'"),
        (rows("0 猫 0 Root"), ":1: expected word id 1, found '0'"),
        (rows("1 猫 0 Root", "1 狗 0 Root"), ":2: word 1 is repeated as '狗'"),
        (rows("1 猫 0 a|b"), ":1: the label 'a|b' has a |"),
        ('{"words": [{"form": "猫", "heads": [{"head": 0, "label": "|"}]}]}', ":1: the label '|'"),
        ("1\t猫\tNN\n", ":1: expected 10 columns, found 3"),
        ("1\t猫\t_\t_\t_\t_\t_\t_\t7\t_\n", ":1: DEPS entry '7'"),
        ('{"words": ["猫"]}\n{"words"\n', ":2: not JSON"),
        ('{"words": ["猫"], "pos": []}\n', ':1: "pos" must be a list'),
        ('{"words": ["猫", " "]}\n', ":1: word 2 is only white space"),
        ('[{"words": ["猫"]},\n{"words": ["狗"]', ":2: not JSON"),
        ('[{"words": ["猫"]},\n', ":1: the array is not closed"),
        ('{"words": ["a\\tb"]}\n', ":1: word 1 must be"),
        ('{"words": ["\\ud800"]}\n', ":1: word 1 must be"),
        ('{"words": [{"form": "猫", "heads": [{"head": 2, "label": "A"}]}]}\n', ":1: head 2"),
    ],
)
def test_faults_are_named_and_the_output_is_kept(content, message, tmp_path, csdg):
    (tmp_path / "bad").write_text(content)
    (tmp_path / "out").write_text("precious")
    status, _, err = csdg("convert", tmp_path / "bad", "--to", "jsonl", "-o", tmp_path / "out")
    assert status == 1 and f"{tmp_path / 'bad'}{message}" in err
    assert (tmp_path / "out").read_text() == "precious"
    assert sorted(os.listdir(tmp_path)) == ["bad", "out"]


def test_skip_invalid_reports_what_it_leaves_out(tmp_path, csdg):
    good = rows("1 猫 0 Root")
    (tmp_path / "f").write_text(rows("1 狗 5 Root") + good)
    status, out, err = csdg("convert", tmp_path / "f", "--to", "conll", "--skip-invalid")
    assert (status, out) == (0, good) and "f:1: head 5" in err


def test_cycles_and_rootless_graphs_are_read_as_they_are():
    (sentence,) = conll_records(lines_of(rows("1 甲 2 Agt", "2 乙 1 Pat")))
    assert arcs_of(sentence) == [[(2, "Agt")], [(1, "Pat")]]


def test_deps_is_the_graph_and_tags_have_one_spelling():
    text = (
        "1\t北\t_\tNR\t_\tB-处所\t0\tOld\t2:Loc\t_\n2\t京\t_\tNR\t_\tI-Place\t1\tOld\t0:Root\t_\n"
    )
    (sentence,) = conll_records(lines_of(text + "3\t心\t_\tNN\t_\tB-生理\t2\tExp\t_\t_"))
    assert arcs_of(sentence) == [[(2, "Loc")], [(0, "Root")], [(2, "Exp")]]
    assert [word.knowledge for word in sentence.words] == ["B-place", "I-place", "B-生理"]
    assert [entity[:4] for entity in sentence.entities] == [
        ("北京", "place", 0, 2),
        ("心", "生理", 2, 3),
    ]


def test_task_format_gets_deps_in_conllu(csdg):
    out = csdg("convert", "fixtures/dev.conll", "--to", "conllu")[1]
    assert "\t4\tAgt\t4:Agt\t" in out and "\t2\tAgt\t2:Agt|4:Agt\t" in out


def test_conllu_passes_through_byte_for_byte(tmp_path, csdg):
    (tmp_path / "f").write_text(AWKWARD_CONLLU)
    assert csdg("convert", tmp_path / "f", "--to", "conllu")[1] == AWKWARD_CONLLU


@needs_data
@pytest.mark.parametrize("name", ["ud/en_ewt-ud-dev.conllu", "semeval16/news.dev.conll"])
def test_public_files_pass_through(name):
    kind = name.rpartition(".")[2]
    assert formatted(read_sentences(DATA / name), kind) == (DATA / name).read_text()


@st.composite
def sentences(draw):
    forms = draw(
        st.lists(st.text("猫a_#😀：1|\u3000", min_size=1, max_size=3), min_size=1, max_size=6)
    )
    heads = st.dictionaries(st.integers(0, len(forms)), st.sampled_from(["Agt", "a:b", "Root"]))
    words = [
        Word(number, form, pos=draw(st.sampled_from(["NN", None])), knowledge="O")
        for number, form in enumerate(forms, 1)
    ]
    for word in words:
        word.heads = [Arc(*arc) for arc in sorted(draw(heads).items())]
    return Sentence.from_words(words)


@pytest.mark.parametrize("output", SENTENCE_FORMATS)
@given(sentences())
def test_every_format_reads_back_what_it_wrote(output, sentence):
    again = written_and_read(sentence, output)
    assert arcs_of(again) == arcs_of(sentence)
    assert [(w.form, w.pos, w.knowledge) for w in again.words] == [
        (w.form, w.pos, w.knowledge) for w in sentence.words
    ]
    assert all(again.text[word.start : word.end] == word.form for word in again.words)


@given(
    st.integers(0, len(AWKWARD_CONLLU)), st.integers(0, 9), st.text("\t\n _#:|.-019猫", max_size=4)
)
def test_damaged_conll_gives_a_sentence_or_a_located_error(at, cut, insert):
    for record in conll_records(
        lines_of(AWKWARD_CONLLU[:at] + insert + AWKWARD_CONLLU[at + cut :])
    ):
        if isinstance(record, InputError):
            assert str(record).startswith("f:")
        else:
            assert all(arc.head <= len(record.words) for w in record.words for arc in w.heads)
            assert isinstance(json.loads(formatted([record], "jsonl"))["words"], list)


KEYS = st.sampled_from(
    ["text", "words", "pos", "knowledge", "form", "heads", "head", "label", "id"]
)
VALUES = st.recursive(
    st.none() | st.integers(-1, 2) | st.text("猫O \n", max_size=2),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=3),
)


@given(st.dictionaries(KEYS, VALUES, max_size=3))
def test_any_json_gives_a_sentence_or_a_located_error(record):
    try:
        assert isinstance(from_json(record, "f:1").text, str)
    except InputError as error:
        assert str(error).startswith("f:1: ")


@pytest.mark.parametrize("output", SENTENCE_FORMATS)
@pytest.mark.parametrize("given", ["conll", "conllu"])
def test_edits_to_a_read_sentence_are_written(given, output):
    text = formatted(conll_records(lines_of(CLEAN)), given)
    sentence = next(conll_records(lines_of(text)))
    first, second = sentence.words[:2]
    first.heads, first.knowledge = [Arc(2, "New")], "B-place"
    second.heads.append(Arc(4, "Also"))
    again = written_and_read(sentence, output)
    assert arcs_of(again)[:2] == [[(2, "New")], [(3, "mPrep"), (4, "Also")]]
    assert again.words[0].knowledge == "B-place"


RECORDS = [{"text": "猫睡了"}, {"words": ["狗", "跑"]}]


@pytest.mark.parametrize(
    ("content", "texts"),
    [
        (json.dumps(RECORDS), ["猫睡了", "狗跑"]),
        (json.dumps(RECORDS, indent=2), ["猫睡了", "狗跑"]),
        ("\n".join(json.dumps(one, indent=1) for one in RECORDS), ["猫睡了", "狗跑"]),
        ("# generator = x\n" + rows("1 猫 _ _", "2 睡 _ _"), ["猫睡"]),
        (rows("1 猫 _ _", "2 睡 _ _").replace("\t", " "), ["猫睡"]),
        ("# text mining\n\n猫睡了。", ["# text mining", "猫睡了。"]),
        ("[1] 猫睡了。", ["[1] 猫睡了。"]),
        ("1 2 3 4 5 6 7 8 9 10", ["1 2 3 4 5 6 7 8 9 10"]),
    ],
    ids=range(8),
)
def test_a_file_is_known_by_its_content(content, texts, tmp_path, parsed):
    (tmp_path / "f").write_text(content)
    assert [sentence["text"] for sentence in parsed(tmp_path / "f")] == texts


def test_the_output_goes_by_its_suffix_in_any_case(tmp_path, csdg):
    for name in "o.json", "O.JSONL":
        csdg("parse", "--text", "猫睡了。狗跑了。", "-o", tmp_path / name)
    lines = list(map(json.loads, (tmp_path / "O.JSONL").read_text().splitlines()))
    assert json.loads((tmp_path / "o.json").read_text()) == lines and len(lines) == 2


def test_our_conllu_suits_other_tools_and_reads_back_whole(tmp_path, csdg, parser):
    from spacy.training.converters import conllu_to_docs

    text, path = "妈妈用锅 熬小米。老师  请\u3000我们去北京。 他来了。", tmp_path / "out.conllu"
    csdg("parse", "--text", text, "-o", path)
    written = path.read_text()
    assert "\tNOUN\tNN\t_\t4\tAgt\t" in written and "# sent_id = 3" in written
    assert "SpacesAfter=\\s\\s" in written and "SpacesAfter=\\u3000" in written
    (doc,) = conllu_to_docs(written, no_print=True)
    assert next(doc.sents).text == "妈妈用锅 熬小米。" and (doc[0].pos_, doc[0].tag_) == (
        "NOUN",
        "NN",
    )
    for ours, read in zip(parser(text), read_sentences(path), strict=True):
        assert [(w.form, w.start, w.pos, w.knowledge) for w in read.words] == [
            (w.form, w.start, w.pos, w.knowledge) for w in ours.words
        ]
    assert csdg("convert", path, "--to", "conllu")[1] == written
    # With UD's labels in place of the task's, nothing is left to object to.
    path.write_text(re.sub(r"(?<=\d[\t:])[A-Za-z]+(?=[\t|])", _as_ud_label, written))
    run("udvalidate", "--lang", "zh", "--level", 2, path)


def _as_ud_label(match):
    return "root" if match[0] == "Root" else "dep"


def test_a_new_format_is_one_file(tmp_path):
    package = shutil.copytree(ROOT / "csdg_allennlp", tmp_path / "csdg_allennlp")
    (package / "formats/bars.py").write_text(
        "from csdg_allennlp.formats.format import Format\n"
        "from csdg_allennlp.formats.json_format import from_json\n"
        "read = lambda file: (from_json({'words': one.text.split('|')}) for one in file.lines)\n"
        "write = lambda sentence, number: '|'.join(word.pos for word in sentence.words)\n"
        "FORMATS = (Format('bars', ('.bars',), read=read, write_sentence=write),)\n"
    )
    (tmp_path / "in.bars").write_text("猫|睡")
    run(sys.executable, "-m", "csdg_allennlp", "parse", "in.bars", "-o", "out.bars", cwd=tmp_path)
    assert (tmp_path / "out.bars").read_text() == "NN|VV"
