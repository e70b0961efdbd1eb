"""The table of events, in files, in Python and in a terminal."""

import json
import os
import pty
import subprocess
from contextlib import suppress
from datetime import date

import pytest

import csdg_allennlp
from csdg_allennlp.apps.cli import command_parser
from csdg_allennlp.apps.commands.options import _EXAMPLES
from tests.test_formats import written_and_read
from tests.test_frames import graph
from tests.test_records import table, write_records


def named(text, **names):
    sentence = graph(text)
    places = (
        (sentence.text.index(name), name, kind)
        for kind, own in names.items()
        for name in own.split()
    )
    sentence.names = sorted((start, start + len(name), kind) for start, name, kind in places)
    return sentence


def test_a_row_gathers_the_roles_names_and_values_of_its_event():
    sentence = named(
        "甲厂/NR/2Poss 厂长/NN/7Agt 王强/NR/2Nmod 去年/NT/7Time 沪/NR/7Loc 9亿美元/M/7Tool"
        " 买/VV/0Root 乙厂/NR/9Poss 股权/NN/7Pat",
        organization="甲厂 乙厂",
        human="王强",
        time="去年",
        money="9亿美元",
    )
    sentence.reference_date, sentence.meta = date(2024, 5, 1), {"id": 7, "time": "noon"}
    (row,) = csdg_allennlp.table(sentence)
    assert {key: value for key, value in row.items() if value is not None} == {
        "id": 7,
        "meta_time": "noon",
        "offset": 0,
        "sentence": sentence.text,
        "event": "s1w7",
        "predicate": "买",
        "predicate_start": 13,
        "negated": False,
        "modality": "fact",
        "subject": "甲厂厂长王强",
        "subject_name": "王强",
        "subject_type": "human",
        "subject_mentions": "甲厂 | 王强",
        "object": "乙厂股权",
        "object_mentions": "乙厂",
        "time": "去年",
        "time_value": "2023",
        "place": "沪",
        "amount": "9亿美元",
        "amount_value": 900_000_000,
        "currency": "USD",
    }
    assert {one["event"] for one in csdg_allennlp.table([sentence, sentence], "roles")} == {
        "s1w7",
        "s2w7",
    }
    for output in "jsonl", "conllu":
        assert [one.value for one in written_and_read(sentence, output).entities][2:4] == [
            "2023",
            9e8,
        ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("若/CS/3mConj 天/NN/3Exp 晴/VA/5eSupp ，/PU/3mPunc 走/VV/0Root", ("天晴", None, None)),
        ("雨/NN/2Exp 大/VA/0Root ，/PU/2mPunc 路/NN/5Exp 断/VV/2eResu", (None, "雨大", None)),
        ("因/P/2mPrep 病/NN/3Reas 走/VV/0Root", (None, "病", None)),
        ("看/VV/3ePurp 海/NN/1Cont 走/VV/0Root", (None, None, "看海")),
    ],
)
def test_conditions_causes_and_purposes(text, expected):
    row = csdg_allennlp.table(graph(text))[-1]
    assert (row["condition"], row["cause"], row["purpose"]) == expected


def test_the_date_of_a_record_completes_its_times(tmp_path, csdg):
    days = "2021/3/5 10:00", "", "05/03/2021"
    source = write_records(tmp_path / "f", *({"text": "他去年来过。", "day": day} for day in days))
    status, out, err = csdg("parse", source, "--date-field", "day", "--output", "events")
    assert [(row["time"], row["time_value"]) for row in table(out)] == [
        ("去年", "2020"),
        ("去年", ""),
    ]
    assert status == 1 and "f:3: '05/03/2021' is no date with its year first" in err
    entity = json.loads(csdg("parse", "--text", "他花了5万元。", "--output", "jsonl")[1])[
        "entities"
    ][0]
    assert (entity["value"], entity["currency"]) == (50_000, "CNY")


def in_a_terminal(*command, cwd=None, **environment):
    main, own = pty.openpty()
    settings = {name: value for name, value in os.environ.items() if name != "NO_COLOR"}
    settings |= {"TERM": "xterm", "COLUMNS": "100"} | environment
    with subprocess.Popen(command, stdout=own, env=settings, cwd=cwd):
        os.close(own)
        out = b""
        with suppress(OSError):  # Linux ends a terminal's output with an error
            while chunk := os.read(main, 4096):
                out += chunk
    os.close(main)
    return out.decode()


def test_a_terminal_gets_aligned_events_and_no_codes_from_the_text():
    text = "李明没有买[red]书\x1b[2J。"
    coloured = in_a_terminal("csdg", "parse", "--text", text)
    assert "\x1b[1;35m李明" in coloured and "\x1b[2J" not in coloured and "[red]" in coloured
    plain = in_a_terminal("csdg", "parse", "--text", "李明没有买书。", TERM="dumb").splitlines()
    header, row = (line for line in plain if "predicate" in line or " no " in f"{line} ")
    assert plain[0] == "[李明 human]没有买书。" and row.split() == ["李明", "买", "书", "no"]
    assert header.index("happens") == len(row[: row.index("no")].encode("gbk"))  # 2 for each Han
    assert "35m" not in in_a_terminal("csdg", "parse", "--text", text, NO_COLOR="1")


def test_slips_get_a_suggestion(csdg):
    assert "put --text before them" in csdg("parse", "小米计划建厂。")[2]
    assert (
        "did you mean --label dCont" in csdg("search", "fixtures/dev.conll", "--label", "dcont")[2]
    )


@pytest.mark.parametrize("example", _EXAMPLES.values())
def test_each_help_has_an_example_that_its_command_accepts(example, capsys):
    assert command_parser().parse_args(example.split()).run
    with pytest.raises(SystemExit):
        command_parser().parse_args([*example.split(), "--help"])
    assert f"example:\n  csdg {example}" in capsys.readouterr().out
