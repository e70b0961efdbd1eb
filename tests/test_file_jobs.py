import json
import os
import signal
import subprocess
import sys
import threading
import time

import pytest

from csdg_allennlp.formats.outputs import _partial_prefix
from csdg_allennlp.formats.reading import read_sentences
from tests.support import run


def outputs(folder):
    return {str(p.relative_to(folder)): p.read_text() for p in folder.rglob("*.conllu")}


def test_a_rerun_skips_only_what_is_finished_and_unchanged(tmp_path, csdg):
    paths = [tmp_path / name for name in ("a/part.txt", "b/part.txt", "b/bad.jsonl")]
    for path, content in zip(paths, ["猫睡了。", "狗跑了。", '{"text": "鱼"}\n{'], strict=True):
        path.parent.mkdir(exist_ok=True)
        path.write_text(content)
    command = ["parse", *paths, "-o", tmp_path / "out"]
    assert csdg(*command)[0] == 1
    assert outputs(tmp_path / "out")["b/part.txt.conllu"] == csdg("parse", paths[1])[1]
    paths[0].write_text("鸟飞了。")
    status, _, err = csdg(*command)
    assert status == 1 and "2 of 3 files were finished" in err and "bad.jsonl:2" in err
    assert "鸟" in outputs(tmp_path / "out")["a/part.txt.conllu"]
    assert "finished" not in csdg(*command, "--input", "lines")[2]


def test_a_cluster_gives_the_same_output_when_a_worker_dies(tmp_path, csdg):
    from distributed import Client, LocalCluster

    text = "\n".join(sentence.text for sentence in read_sentences("fixtures/train.conll"))
    paths = [tmp_path / f"{number}.txt" for number in range(10)]
    for number, path in enumerate(paths):
        path.write_text(f"第{number}篇。{text * 15}")
    csdg("parse", *paths, "-o", tmp_path / "here")
    settings = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **settings) as cluster, Client(cluster) as client:
        victim = min(client.run(os.getpid).values())
        command = [
            "csdg",
            "parse",
            *paths,
            "-o",
            tmp_path / "there",
            "--scheduler",
            cluster.scheduler_address,
        ]
        with subprocess.Popen(command) as job:
            while job.poll() is None and not outputs(tmp_path / "there"):
                time.sleep(0.01)
            os.kill(victim, signal.SIGKILL)
            assert len(outputs(tmp_path / "there")) < len(paths)
        assert job.returncode == 0
    assert outputs(tmp_path / "there") == outputs(tmp_path / "here")
    assert not list((tmp_path / "there").rglob("*.partial"))


def write_texts(folder, **texts):
    for name, text in texts.items():
        (folder / name).mkdir()
        (folder / name / "x.txt").write_text(text)
    return [folder / name / "x.txt" for name in texts]


def texts_in(folder):
    return {name: out.split("# text = ")[1].split("\n")[0] for name, out in outputs(folder).items()}


def test_a_receipt_that_was_cut_short_is_cleared_away(tmp_path, csdg):
    paths, out = write_texts(tmp_path, a="猫睡了。", b="狗跑了。"), tmp_path / "out"
    csdg("parse", *paths, "-o", out)
    receipt = next(out.rglob("*.receipt"))
    receipt.rename(receipt.with_name(f"{_partial_prefix(receipt)}.0.partial"))
    csdg("parse", *paths, "-o", out)
    assert receipt.exists() and not list(out.rglob("*.partial"))


def test_an_input_keeps_its_own_output_from_run_to_run(tmp_path, csdg):
    a, b, c = write_texts(tmp_path, a="猫睡了。", b="狗跑了。", c="鸟飞了。")
    out = tmp_path / "out"
    for path in a, b:
        csdg("parse", path, "-o", f"{out}/")
    assert "2 of 3 files were finished" in csdg("parse", tmp_path / "*/x.txt", "-o", out)[2]
    expected = {
        "x.txt.conllu": "猫睡了。",
        "b/x.txt.conllu": "狗跑了。",
        "c/x.txt.conllu": "鸟飞了。",
    }
    assert texts_in(out) == expected
    (out / "x.txt.conllu").write_text("")
    assert "2 of 3 files were finished" in csdg("parse", a, b, c, "-o", out)[2]
    for receipt in (out / ".csdg").iterdir():
        receipt.write_text("")
        assert csdg("parse", a, b, c, "-o", out)[0] == 0
    assert texts_in(out).items() >= expected.items()


@pytest.mark.parametrize("first", ["all.jsonl", "out/"])
def test_an_output_in_the_folder_that_was_read_is_not_read_again(first, tmp_path, csdg):
    (source,) = write_texts(tmp_path, d="猫睡了。")
    csdg("parse", source.parent, "-o", f"{source.parent}/{first}")
    status, out, err = csdg("parse", source.parent)
    assert (status, out.count("# text")) == (0, 1) and "left out 1 files" in err
    assert csdg("parse", source.parent / first)[1].count("# text") == 1


def test_an_input_that_has_moved_has_one_output(tmp_path, csdg):
    moved, deleted = write_texts(tmp_path, a="猫睡了。", b="狗跑了。")
    csdg("parse", moved, deleted, "-o", out := tmp_path / "out")
    deleted.unlink()
    csdg("parse", moved.rename(moved.with_name("y.txt")), "-o", out)
    assert texts_in(out) == {"y.txt.conllu": "猫睡了。", "b/x.txt.conllu": "狗跑了。"}


def test_a_rerun_clears_what_a_killed_one_left(tmp_path, csdg):
    (tmp_path / f"{_partial_prefix(tmp_path / 'out')}.0.partial").touch()
    csdg("parse", "--text", "猫", "-o", tmp_path / "out")
    assert os.listdir(tmp_path) == ["out"]


def test_pipes_are_read_once_and_overwrite_nothing(tmp_path):
    script = "csdg parse <(echo 猫睡了。) -o out/;"
    script += "csdg parse <(echo 妈妈用锅熬。) --dictionary <(echo 用锅熬) -o out/"
    run("bash", "-ec", script, cwd=tmp_path)
    assert sorted(texts_in(tmp_path / "out").values()) == ["妈妈用锅熬。", "猫睡了。"]
    assert "\t用锅熬\t" in "".join(outputs(tmp_path / "out").values())


def test_one_bad_file_spoils_no_other(tmp_path, csdg):
    (good,) = write_texts(tmp_path, sub="猫睡了。")
    (long := tmp_path / ("长" * 82 + ".txt")).write_text("狗跑了。")
    (dangling := tmp_path / "link").symlink_to("nowhere")
    status, out, err = csdg("parse", good, dangling, long)
    assert (status, out.count("# text")) == (1, 2) and "link: No such file" in err
    assert csdg("parse", dangling, good.parent, long, "-o", tmp_path / "out")[0] == 1
    assert sorted(texts_in(tmp_path / "out").values()) == ["狗跑了。", "猫睡了。"]
    assert csdg("parse", dangling, "-o", good)[0] == 1 and good.read_text() == "猫睡了。"


@pytest.mark.parametrize(
    "command",
    [
        "parse F",
        "parse --text 猫 --dictionary F",
        "convert F --to conll",
        "draw F",
        "kb build F=food",
        "annotate F --kb other",
        "export F",
        "teach F",
        "finetune other --model F",
    ],
)
def test_no_command_overwrites_its_input(command, tmp_path, csdg):
    (source := tmp_path / "source").write_text("猫")
    (tmp_path / "alias").symlink_to(source)
    status, _, err = csdg(*command.replace("F", str(source)).split(), "-o", tmp_path / "alias")
    assert (status, source.read_text()) == (1, "猫") and "both an input and the output" in err


def test_streams_are_written_to_and_never_replaced(tmp_path, csdg, index):
    (tmp_path / "log").write_text("earlier\n")
    run("bash", "-ec", "csdg parse --text 猫 -o /dev/stdout >> log", cwd=tmp_path)
    assert (tmp_path / "log").read_text().startswith("earlier\n# sent_id")
    os.mkfifo(fifo := tmp_path / "fifo")
    received = []
    reader = threading.Thread(target=lambda: received.append(fifo.read_bytes()), daemon=True)
    reader.start()
    csdg("kb", "build", "fixtures/entities.tsv", "-o", fifo)
    reader.join()
    assert received == [index.read_bytes()] and fifo.is_fifo()


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_a_full_disk_is_named(csdg):
    status, _, err = csdg("kb", "build", "fixtures/entities.tsv", "-o", "/dev/full")
    assert status == 1 and "/dev/full: cannot write it (No space left" in err


def test_a_pipes_line_is_answered_at_once():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(["csdg", "parse", "--output", "jsonl"], **pipes) as job:
        (timer := threading.Timer(60, job.kill)).start()
        for text in "猫睡了。", "狗跑了。":
            print(text, file=job.stdin, flush=True)
            assert text in job.stdout.readline()
        timer.cancel()
    assert job.returncode == 0


def test_sigterm_leaves_no_partial_file(tmp_path):
    with subprocess.Popen(["csdg", "parse", "-o", tmp_path / "out"], stdin=subprocess.PIPE) as job:
        while job.poll() is None and not list(tmp_path.iterdir()):
            time.sleep(0.01)
        job.terminate()
        assert job.wait() == 143
    assert not list(tmp_path.iterdir())


def test_a_cluster_without_workers_says_so(tmp_path):
    from distributed import LocalCluster

    (source,) = write_texts(tmp_path, a="猫睡了。")
    settings = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with LocalCluster(n_workers=0, **settings) as cluster:
        command = ["csdg", "parse", source, "-o", tmp_path / "out", "--scheduler"]
        with subprocess.Popen([*command, cluster.scheduler_address], stderr=subprocess.PIPE) as job:
            assert b"has no workers" in job.stderr.readline()
            cluster.scale(1)
            assert job.wait() == 0
    assert texts_in(tmp_path / "out") == {"x.txt.conllu": "猫睡了。"}


@pytest.mark.parametrize("out", ["out.conllu", "out.csv", "folder/"])
def test_a_large_file_spreads_in_parts_that_resume(out, tmp_path, csdg, monkeypatch):
    from distributed import LocalCluster

    from csdg_allennlp.jobs import cluster

    monkeypatch.setattr("csdg_allennlp.pipeline.parser._CHUNK_CHARACTERS", 200)
    monkeypatch.setattr("csdg_allennlp.jobs.folders._LARGE_BYTES", 0)
    lines = [json.dumps({"id": n, "text": f"他买了{n}本书。猫睡了。"}) for n in range(40)]
    (source := tmp_path / "big.jsonl").write_text("\n".join([*lines, "{", *lines]))
    csdg("parse", source, "-o", f"{tmp_path}/here/{out}")
    settings = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "processes": False}
    with LocalCluster(n_workers=1, threads_per_worker=1, protocol="tcp://", **settings) as local:
        command = ["parse", source, "--scheduler", local.scheduler_address, "-o"]
        assert csdg(*command, f"{tmp_path}/there/{out}")[0] == 1
        submit, sent = cluster.Cluster.submit, []

        def stopping(self, task, part):
            sent.append(part)
            if len(sent) == 9:
                raise KeyboardInterrupt
            return submit(self, task, part)

        monkeypatch.setattr(cluster.Cluster, "submit", stopping)
        assert csdg(*command, f"{tmp_path}/again/{out}")[0] == 130
        csdg(*command, f"{tmp_path}/again/{out}")
    assert sent.count(sent[0]) == 1 and sent.count(sent[8]) == 2

    def files(name):
        found = (path for path in (tmp_path / name).rglob("*") if path.suffix != ".receipt")
        return {path.name: path.read_bytes() for path in found if path.is_file()}

    assert files("there") == files("again") == files("here")
