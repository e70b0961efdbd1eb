"""The user's records and names, from any input to tables and searches."""

import csv
import datetime
import gzip
import io
import json
import zipfile
from contextlib import suppress

import pyarrow
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from pyarrow import parquet

import csdg_allennlp
from csdg_allennlp import InputError, Sentence, Word
from csdg_allennlp.doc.sentence import Origin
from csdg_allennlp.formats.conll import conll_records
from csdg_allennlp.formats.conll_writing import format_conllu
from csdg_allennlp.formats.reading import Input
from tests.support import run
from tests.test_formats import lines_of

RECORDS = [{"id": "a", "body": "猫睡了。 狗跑了。"}, {"id": "b", "body": "妈妈用锅\n熬小米。"}]


def table(text):
    assert text.startswith("\ufeff")
    return list(csv.DictReader(io.StringIO(text[1:], newline="")))


def write_csv(records, **dialect):
    writer = csv.DictWriter(text := io.StringIO(), list(records[0]), **dialect)
    writer.writeheader()
    writer.writerows(records)
    return text.getvalue()


def as_parquet(records):
    parquet.write_table(pyarrow.Table.from_pylist(records), file := io.BytesIO())
    return file.getvalue()


def as_workbook(*sheets):
    def cell(value):
        text = f'<c t="inlineStr"><is><t xml:space="preserve">{value}</t></is></c>'
        return text if isinstance(value, str) else f"<c><v>{value}</v></c>"

    numbers = range(len(sheets))
    office = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"

    def links(*targets):
        own = (
            f'<Relationship Id="r{n}" Type="{office}/{kind}" Target="{path}"/>'
            for n, (kind, path) in enumerate(targets)
        )
        return f"<Relationships>{''.join(own)}</Relationships>"

    listed = "".join(f'<sheet name="s{n}" r:id="r{n}"/>' for n in numbers)
    with zipfile.ZipFile(file := io.BytesIO(), "w") as book:
        book.writestr("_rels/.rels", links(("officeDocument", "xl/workbook.xml")))
        book.writestr(
            "xl/workbook.xml", f'<workbook xmlns:r="{office}"><sheets>{listed}</sheets></workbook>'
        )
        book.writestr(
            "xl/_rels/workbook.xml.rels",
            links(*(("worksheet", f"worksheets/{n}.xml") for n in numbers)),
        )
        for number, rows in enumerate(sheets):
            data = "".join(f"<row>{''.join(map(cell, row))}</row>" for row in rows)
            book.writestr(
                f"xl/worksheets/{number}.xml",
                f"<worksheet><sheetData>{data}</sheetData></worksheet>",
            )
    return file.getvalue()


FILES = {
    "a.jsonl": "\n".join(map(json.dumps, RECORDS)).encode(),
    "a.csv": write_csv(RECORDS).encode("utf-8-sig"),
    "b.csv": ("Export\n\n" + write_csv(RECORDS, delimiter=";") + ";\n").encode("gb18030"),
    "a.tsv": write_csv(RECORDS, delimiter="\t").encode("utf-16"),
    "a.csv.gz": gzip.compress(write_csv(RECORDS).encode()),
    "a.parquet": as_parquet(RECORDS),
    "a.xlsx": as_workbook([["导出"], list(RECORDS[0]), *(one.values() for one in RECORDS)]),
}


@pytest.mark.parametrize("name", FILES)
def test_every_sentence_leads_back_to_its_record(name, tmp_path, parsed):
    (tmp_path / name).write_bytes(FILES[name])
    found = parsed(tmp_path, "--text-field", "body")
    assert [(one["meta"], one["offset"], one["text"]) for one in found] == [
        ({"id": "a"}, 0, "猫睡了。"),
        ({"id": "a"}, 5, "狗跑了。"),
        ({"id": "b"}, 0, "妈妈用锅"),
        ({"id": "b"}, 5, "熬小米。"),
    ]
    assert {one["file"] for one in found} == {str(tmp_path / name)}
    assert found[2]["line"] == found[0]["line"] + 1


@given(st.lists(st.text('猫,;" \n\t=', max_size=5), min_size=1, max_size=4))
def test_any_cell_reads_back(cells):
    text = write_csv([{"text": "猫", "cell": cell} for cell in cells], quoting=csv.QUOTE_ALL)
    records = Input("csv").records(lines_of(text.replace("\r\n", "\n")))
    assert [record.meta["cell"] for record in records] == cells


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        (
            "f.csv",
            "id,标题,摘要\n1,猫,狗",
            "the text; give --text-field one of: id, 标题, 摘要",
        ),
        ("f.csv", "id,text\n1,猫,狗", "f.csv:2: the row has 3 cells, but the header 2"),
        ("f.jsonl", '{"id": 1, "body": "猫"}', "--text-field one of: id, body"),
        ("f.csv", "id,type,message\n1,text,明天开会。", "one of: id, type, message"),
        ("f.csv", "message\n明天\ntext\n开会", "one of: message"),
        ("f.csv", 'id,text\n1,"猫睡', "f.csv:2: a quoted cell is not closed"),
        ("f.csv", 'id,text\n1,"他说\\"好\\"吗"', "f.csv:2: a quoted cell is not closed"),
        (
            "f.tsv",
            'id\ttext\n1\t"太差了\n2\t好\n3\t屏幕是27"',
            "f.tsv:2: a cell starts with a quote",
        ),
        ("f.xlsx", "猫", "not a readable workbook"),
        ("f.parquet", "猫", "not a readable Parquet file"),
        ("f.txt.gz", "猫", "unreadable after line 0"),
    ],
)
def test_unclear_tables_are_named(name, content, message, tmp_path, csdg):
    (tmp_path / name).write_text(content)
    status, _, err = csdg("parse", tmp_path / name)
    assert status == 1 and message in err


def records_of(text, kind, **options):
    found = Input(kind, **options).records(lines_of(text))
    return [(record.meta, record.text) for record in found]


@pytest.mark.parametrize(
    ("text", "quoting", "cells"),
    [
        ('1\t"好吃"是假的\n2\t"太差了\n3\t27"', None, ['"好吃"是假的', '"太差了', '27"']),
        ('1\t"他说""好"""\n2\t猫', None, ['他说"好"', "猫"]),
        ('1\t"太差了\n2\t27"', "none", ['"太差了', '27"']),
        ('1\t"好"', "excel", ["好"]),
    ],
)
def test_quotes_in_tsv_are_read_as_the_whole_file_has_them(text, quoting, cells):
    assert [own for _, own in records_of(f"id\ttext\n{text}", "tsv", quoting=quoting)] == cells


@given(st.lists(st.text('猫" ', max_size=4).map(str.strip), min_size=1, max_size=4), st.booleans())
def test_a_tsv_is_read_rightly_or_refused(cells, is_excel):
    records = [{"text": "猫", "cell": cell} for cell in cells]
    plain = "text\tcell\n" + "".join(f"猫\t{cell}\n" for cell in cells)
    text = write_csv(records, delimiter="\t", lineterminator="\n") if is_excel else plain
    assume(is_excel or '""' not in text)  # doubled quotes are taken for a program's
    with suppress(InputError):
        assert [meta["cell"] for meta, _ in records_of(text, "tsv")] == cells


def test_headers_as_people_type_them():
    found = records_of('"订单\n编号",text,\n1,猫,备注\n2,狗,', "csv")
    assert found == [({"订单 编号": "1", "column_3": "备注"}, "猫"), ({"订单 编号": "2"}, "狗")]


def test_every_sheet_of_a_workbook_is_read(tmp_path, csdg):
    sheets = [["id", "text"], [7, "猫"]], [["说明"], ["无"]], [["text"], [12.5]]
    (tmp_path / "f.xlsx").write_bytes(as_workbook(*sheets))
    status, out, err = csdg("parse", tmp_path / "f.xlsx", "--output", "jsonl")
    first, _, last = map(json.loads, out.splitlines())
    assert (first["meta"], last["meta"], last["text"]) == (
        {"sheet": "s0", "id": 7},
        {"sheet": "s2"},
        "12.5",
    )
    assert status == 1 and "(in the sheet 's1')" in err


def test_a_spark_folder_with_awkward_types(tmp_path, parsed):
    (folder := tmp_path / "year=2024" / "city=%E5%8C%97").mkdir(parents=True)
    (tmp_path / "_SUCCESS").touch()
    columns = {
        "text": pyarrow.array(["猫睡了".encode()]),
        "exact": pyarrow.array([[1]], pyarrow.list_(pyarrow.timestamp("ns"))),
        "never": pyarrow.array([253402300800], pyarrow.timestamp("s")),
    }
    parquet.write_table(pyarrow.table(columns), folder / "part-0.parquet")
    (found,) = parsed(tmp_path)
    assert found["text"] == "猫睡了" and found["meta"].pop("never").startswith("10000-01-01")
    assert found["meta"] == {
        "year": "2024",
        "city": "北",
        "exact": ["1970-01-01 00:00:00.000000001"],
    }


def write_records(path, *records):
    path.write_text("\n".join(map(json.dumps, records)))
    return path


def test_fields_keep_their_values_and_get_names_of_their_own(tmp_path, csdg):
    records = [{"text": "猫睡了", "id": own, "Label": 1, "ID": 2} for own in (2**60 + 1, 0.5)]
    csdg("parse", write_records(tmp_path / "f", *records), "-o", tmp_path / "t.parquet")
    row = parquet.read_table(tmp_path / "t.parquet").to_pylist()[0]
    assert (row["id"], row["meta_Label"], row["meta_ID"]) == (str(2**60 + 1), 1, 2)


def test_json_is_written_without_nan(tmp_path, csdg):
    (tmp_path / "f").write_text('{"text": "猫", "a": NaN, "b": [1e999]}')
    out = csdg("parse", tmp_path / "f", "--output", "jsonl")[1]
    assert json.loads(out, parse_constant=pytest.fail)["meta"] == {"a": None, "b": [None]}


def test_offsets_hold_where_an_apostrophe_guards_the_sentence(csdg):
    text = "猫睡了。@李明 的收益率为-3.5%。"
    rows = table(csdg("parse", "--text", text, "--output", "entities")[1])
    assert rows[-1]["text"] == "-3.5%" and rows[-1]["sentence"].startswith("'@")
    for row in rows:
        start, end, offset = (int(row[key]) for key in ("start", "end", "offset"))
        assert row["sentence"][start:end] == text[offset + start : offset + end] == row["text"]


@pytest.mark.parametrize("output", ["jsonl", "conllu", "roles"])
def test_a_long_field_is_written_once(output, tmp_path, csdg):
    record = {"text": "啊！猫吃鱼。狗跑了。", "id": "key", "html": "<p>" * 1000}
    source = write_records(tmp_path / "f", record, record)
    out = csdg("parse", source, "--output", output)[1]
    assert out.count(record["html"]) == 2 and out.count("key") >= 6
    chosen = csdg("parse", source, "--output", output, "--fields", "id")[1]
    assert "<p>" not in chosen and chosen.count("key") == out.count("key")
    assert "it has: id, html" in csdg("parse", source, "--fields", "idd")[2]


def test_lines_are_joined_in_records_but_not_to_a_heading(tmp_path, parsed):
    lines = ["通知", "如果你对这件事有任何疑问请打电话13800138000", "2024年以后将不再受理。"]
    source = write_records(tmp_path / "f", {"text": "\n".join(lines), "id": 1})
    assert [
        (one["text"], one["offset"], one["meta"]) for one in parsed(source, "--join-lines")
    ] == [
        ("通知", 0, {"id": 1}),
        (f"{lines[1]} {lines[2]}", 3, {"id": 1}),
    ]


def test_a_bad_record_leaves_an_error_line(tmp_path, csdg):
    (tmp_path / "f").write_text('{"id": 1, "text": 5}\n{"id": 2, "text": "猫"}')
    csdg("parse", tmp_path / "f", "-o", tmp_path / "out.jsonl")
    bad = json.loads((tmp_path / "out.jsonl").read_text().splitlines()[0])
    assert (bad["line"], bad["meta"]) == (1, {"id": 1}) and "must be a string" in bad["error"]
    assert [one.meta for one in csdg_allennlp.read(tmp_path / "out.jsonl")] == [{"id": 2}]


VALUES = st.none() | st.integers() | st.text('猫 1"\n\u2028=') | st.lists(st.booleans(), max_size=1)


@given(
    st.dictionaries(st.text('a猫 "=\n:', max_size=4), VALUES, min_size=1),
    st.text("a:1 \n", min_size=1),
)
def test_fields_and_origin_survive_conllu(meta, file):
    sentence = Sentence("猫", [Word(1, "猫", 0, 1)], 3, meta=meta, origin=Origin(file, 2))
    (again,) = conll_records(lines_of(written := format_conllu(sentence)))
    assert (again.meta, again.origin, again.offset) == (meta, (file, 2), 3)
    assert format_conllu(again) == written


def test_python_keeps_fields_and_contexts(parser):
    document = parser({"text": "猫睡了。狗跑了。", "id": 3})
    assert [(one.offset, one.meta) for one in document] == [(0, {"id": 3}), (4, {"id": 3})]
    pairs = [("猫睡了。", "a"), ("", "b")]
    assert [(d.text, own) for d, own in parser.pipe(pairs, as_tuples=True)] == pairs
    with pytest.raises(InputError, match="as_tuples=True"):
        next(parser.pipe(pairs))


def test_wrapped_lines_are_joined(parsed):
    found = parsed("--text", "他昨天去北\n京了。她读 New\nYork Times。\n\n标题", "--join-lines")
    assert [(one["text"], one["line"], one["offset"]) for one in found] == [
        ("他昨天去北京了。", 1, 0),
        ("她读 New York Times。", 2, 3),
        ("标题", 5, 0),
    ]


@pytest.fixture
def corpus(tmp_path):
    records = [
        {"text": "李明用锅熬小米。", "label": "=1+1", "n": -2},
        {"text": "=猫睡了。", "late": [1]},
    ]
    (tmp_path / "in.jsonl").write_text("\n".join(map(json.dumps, records)))
    return tmp_path / "in.jsonl"


def test_the_roles_table_is_safe_in_a_spreadsheet(corpus, csdg):
    rows = table(csdg("parse", corpus, "--output", "roles")[1])
    first = {"meta_label": "'=1+1", "n": "-2", "late": "", "line": "1", "predicate": "熬"}
    first |= {"negated": "False", "label": "Agt", "text": "李明", "start": "0", "end": "2"}
    assert rows[0].items() >= first.items() and 0.5 < float(rows[0]["confidence"]) <= 1
    assert (rows[-1]["late"], rows[-1]["sentence"]) == ("[1]", "'=猫睡了。")


def test_a_live_table_loses_no_later_field(corpus):
    rows = table(run("csdg", "parse", "--output", "roles", input=corpus.read_text()).stdout)
    assert (rows[0]["n"], rows[-1]["other_fields"]) == ("-2", '{"late": [1]}')


@pytest.mark.parametrize("name", ["events", "roles", "arcs", "entities"])
def test_convert_and_parquet_give_the_same_rows(name, corpus, tmp_path, csdg):
    direct = csdg("parse", corpus, "--output", name)[1]
    csdg("parse", corpus, "-o", tmp_path / "parsed.jsonl")
    assert csdg("convert", tmp_path / "parsed.jsonl", "--to", name)[1] == direct
    csdg("parse", corpus, "--output", name, "-o", tmp_path / "t.parquet")
    stored = parquet.read_table(tmp_path / "t.parquet").to_pylist()
    start = "predicate_start" if name == "events" else "start"
    places = [int(row["offset"]) + int(row[start]) for row in table(direct)]
    assert [row["offset"] + row[start] for row in stored] == places
    assert (stored[0]["meta_label" if name in ("roles", "arcs") else "label"], stored[0]["n"]) == (
        "=1+1",
        -2,
    )


def test_parquets_own_types_become_json(tmp_path, parsed):
    record = {"text": "猫", "day": datetime.date(2024, 1, 2), "score": float("nan")}
    (tmp_path / "f.parquet").write_bytes(as_parquet([record]))
    assert parsed(tmp_path / "f.parquet")[0]["meta"] == {"day": "2024-01-02", "score": None}


def test_search(csdg):
    def search(*options):
        return csdg("search", "fixtures/train.tagged.conll", *options)[1]

    assert search("--head", "熬", "--label", "Agt") == (
        "fixtures/train.tagged.conll:1\t熬\tAgt\t妈妈\t【妈妈】用锅熬小米。\n"
    )
    assert (
        search("--roles", "--word", "三个苹果", "--word", "牛奶", "--output", "counts").count("\n")
        == 3
    )
    places = table(search("--entity", "place", "--pos", "NR", "--output", "table"))
    assert [row["word"] for row in places] == ["北京", "上海"]
    assert search("--head-pos", "VA", "--output", "diagrams").count("<svg") == 2


@pytest.mark.parametrize("form", ["list", "index"])
def test_the_users_names_are_whole_and_typed(form, tmp_path, csdg):
    (kb := tmp_path / "names.tsv").write_text("去哪儿\tproduct\n布洛芬\tDRUG\n我们\t作品\n跑得快\n")
    if form == "index":
        csdg("kb", "build", kb, "-o", kb := tmp_path / "index")
    parser = csdg_allennlp.load(kb=kb)
    (sentence,) = parser("我们在北京用去哪儿买布洛芬，玩跑得快。")
    found = {entity.text: (entity.type, entity.words[0].pos) for entity in sentence.entities}
    assert found["去哪儿"] == ("product", "NR") and found["布洛芬"][0] == "DRUG"
    assert found["北京"][0] == "place" and "跑得快" in found and "我们" not in found
    (tmp_path / "f").write_text('{"words": ["吃", "布洛", "芬"], "id": 1}')
    annotated = json.loads(csdg("annotate", tmp_path / "f", "--kb", kb)[1])
    assert [word["knowledge"] for word in annotated["words"]] == ["O", "B-DRUG", "I-DRUG"]
    assert annotated["meta"] == {"id": 1}


def test_the_users_names_go_beside_an_entity_heads(mixed, tmp_path):
    (tmp_path / "names").write_text("北京\tcapital\n")
    (sentence,) = csdg_allennlp.load(mixed, kb=tmp_path / "names")("小安在北京开会。")
    assert sentence.names[:2] == [(0, 2, "human"), (3, 5, "capital")]
