import os
import signal
import subprocess
import time

from csdg_allennlp.graphs.readers import read_sentences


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
