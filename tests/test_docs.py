"""The README's and the tutorial's commands, run as written."""

import json
import os
import re
import shutil
import subprocess
import sys
import zipfile

import httpx

import csdg_allennlp
from scripts.choose_text import SHARES
from tests.support import ROOT, free_port, run
from tests.test_web import wait_for


def blocks(page, language):
    return re.findall(f"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


def test_the_readme_from_a_built_wheel(tmp_path):
    """`make` and `pip install` are how this environment came to be. The wheel stands for them."""
    source = tmp_path / "source"
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "out", "build", "*.egg-info"))
    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, source)
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path / "site")
    options = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(tmp_path / "site")}}
    script = re.sub(r"(?m)^(make|pip|source) .*", "", "".join(blocks("README.md", "sh")))
    assert ",建设," in run("bash", "-ec", script, **options).stdout
    code = "".join(blocks("README.md", "python")) + "print(csdg_allennlp.__file__)"
    out = run(sys.executable, "-c", code, **options).stdout
    assert out.startswith(blocks("README.md", "text")[0]) and str(tmp_path / "site") in out
    run("csdg", "init", "new", **options)
    for name in "fixtures", "training_configs":
        copied, own = (
            {p.relative_to(top) for p in (top / name).rglob("*")}
            for top in (tmp_path / "new", ROOT)
        )
        assert copied == own
    assert (tmp_path / "site/csdg_allennlp/apps/web/static/page.js").exists()


def test_the_python_page():
    assert "Tool" in run(sys.executable, "-c", "".join(blocks("docs/python.md", "python"))).stdout


def test_the_page_on_frames(tmp_path):
    (tmp_path / "news.csv").write_text("id,body\n1,阿里收购了优酷。\n2,他没有收购这家公司。\n")
    found = run("bash", "-ec", "".join(blocks("docs/frames.md", "sh")), cwd=tmp_path).stdout
    assert "收购\tAgt\t阿里" in found
    out = run(
        sys.executable, "-c", "".join(blocks("docs/frames.md", "python")), cwd=tmp_path
    ).stdout
    assert re.search("阿里 +优酷", out) and "这家公司" not in out


def test_the_tutorial(tmp_path):
    *steps, serve = "".join(blocks("docs/tutorial.md", "sh")).splitlines()
    done = run("bash", "-ec", "\n".join(steps), cwd=tmp_path)
    assert re.search(r"Entity F1 +0.00 +[1-9]", done.stdout) and "NE=B-drug" in done.stdout
    port = free_port()
    with subprocess.Popen([*serve.split(), "--port", str(port)], cwd=tmp_path) as server:
        try:
            url = f"http://127.0.0.1:{port}/api/parse"
            answer = wait_for(lambda: httpx.post(url, json={"text": "猫睡了。"}, trust_env=False))
        finally:
            server.terminate()
    assert answer.json()["sentences"][0]["words"]


def test_the_script_that_rebuilds_the_default_model(tmp_path):
    data, work = tmp_path / "data", tmp_path / "work"
    splits = [f"{domain}.{split}" for domain in ("news", "text") for split in ("train", "dev")]
    lists = ["animal", "car", "diming", "food", "lishimingren", "medical"]
    files = {
        f"semeval16/{split}.conll": (ROOT / "fixtures/dev.conll").read_text() for split in splits
    }
    files |= {f"entities/thuocl/THUOCL_{name}.txt": "小狗\t3\n" for name in lists}
    files |= {"entities/typed.tsv": "爸爸\t人类\n"}
    files |= {f"raw/{name}.txt": "小狗睡了。\n爸爸看鱼。\n" for name in [*SHARES, "news"]}
    names, words = ((ROOT / "fixtures" / name).read_text() for name in ("names.jsonl", "words.txt"))
    for name in "msra", "clue", "wikipedia", "weibo":
        files[f"names/{name}.train.jsonl"] = names * 2
    files["names/wikipedia.dev.jsonl"] = names
    for name in "gcdt", "novels", "medicine", "patents":
        files[f"words/{name}.train.txt"] = words
    files["words/gcdt.dev.txt"] = "爸爸 看 鱼 。\n"
    for name, content in files.items():
        (data / name).parent.mkdir(parents=True, exist_ok=True)
        (data / name).write_text(content)
    bert = shutil.copytree("fixtures/tiny_transformer", work / "google-bert/bert-base-chinese")
    # The teacher's warm start needs most of its weights to be BERT's.
    config = json.loads((bert / "config.json").read_text()) | {"num_hidden_layers": 4}
    (bert / "config.json").write_text(json.dumps(config))
    small = shutil.copytree("training_configs", work / "training_configs") / "small.jsonnet"
    small.write_text(small.read_text().replace("hidden_size: 256", "hidden_size: 16"))
    run("scripts/build_models.sh", data, work, -1, tmp_path / "bundle")
    assert "\tRoot\t" in run("csdg", "parse", "--text", "猫", "--model", tmp_path / "bundle").stdout
    assert (work / "text-1.txt").read_text() == "小狗睡了。\n"  # once, and not the dev sentence
    assert csdg_allennlp.load(tmp_path / "bundle")("猫")[0].names is not None
    assert (work / "self_trained/model.tar.gz").exists()


def test_links_lead_somewhere():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
        for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            path = page.parent / target if target else page
            assert path.exists(), (page, target)
            if anchor:
                titles = re.findall(r"(?m)^#+ (.*)", path.read_text().lower())
                assert anchor in [re.sub(r"[^\w -]", "", t).replace(" ", "-") for t in titles], (
                    anchor
                )
