"""The README's and the tutorial's commands, run as written."""

import os
import re
import shutil
import subprocess
import sys
import zipfile

import httpx

import csdg_allennlp
from tests.support import ROOT, arcs_of, free_port, run
from tests.test_event_rows import in_a_terminal
from tests.test_web import wait_for


def blocks(page, language):
    return re.findall(f"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


def test_the_readme_from_a_built_wheel(tmp_path):
    """`make` and `pip install` are how this environment came to be. The wheel stands for them."""
    source = tmp_path / "source"
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "out", "build", "*.egg-info"))
    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, source)
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path / "site")
    site = str(tmp_path / "site")
    options = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": site}}
    script = re.sub(r"(?m)^(make|pip|source) .*", "", "".join(blocks("README.md", "sh")))
    shown = in_a_terminal("bash", "-ec", script, cwd=tmp_path, TERM="dumb", PYTHONPATH=site)
    lines = [line.rstrip() for line in shown.strip().splitlines()]
    assert lines == blocks("README.md", "text")[0].splitlines()
    code = "".join(blocks("README.md", "python")) + "print(csdg_allennlp.__file__)"
    out = run(sys.executable, "-c", code, **options).stdout
    assert out.startswith(blocks("README.md", "text")[1]) and site in out
    run("csdg", "init", "new", **options)
    for name in "fixtures", "training_configs":
        copied, own = (
            {p.relative_to(top) for p in (top / name).rglob("*")}
            for top in (tmp_path / "new", ROOT)
        )
        assert copied == own
    assert (tmp_path / "site/csdg_allennlp/apps/web/static/page.js").exists()


def test_the_chinese_quick_start(tmp_path):
    script = "".join(blocks("README.zh.md", "sh")).replace("pip install .", "")
    out = run("bash", "-ec", script, cwd=tmp_path).stdout
    assert "\t建设\t" in out and "收购\tAgt\t阿里" in out and "布洛芬,药名" in out
    assert (tmp_path / "事件.csv").read_text("utf-8-sig").startswith("编号,file,")
    code = "".join(blocks("README.zh.md", "python"))
    assert run(sys.executable, "-c", code).stdout == blocks("README.zh.md", "text")[0]


def test_the_python_page():
    assert "Tool" in run(sys.executable, "-c", "".join(blocks("docs/python.md", "python"))).stdout


def test_the_page_on_frames(tmp_path):
    texts = [
        "阿里去年收购了优酷。",
        *(f"他{verb}收购这家公司。" for verb in ("没有", "拒绝", "计划")),
    ]
    rows = [f"{number},2017-05-01,{text}\n" for number, text in enumerate(texts)]
    (tmp_path / "news.csv").write_text("id,date,body\n" + "".join(rows))
    found = run("bash", "-ec", "".join(blocks("docs/frames.md", "sh")), cwd=tmp_path).stdout
    assert "收购\tAgt\t阿里" in found
    out = run(
        sys.executable, "-c", "".join(blocks("docs/frames.md", "python")), cwd=tmp_path
    ).stdout
    table, graph = out.split("[(")
    assert re.search("阿里 +优酷 +2016", table) and "这家公司" not in table
    assert "'阿里', '优酷', '收购'" in graph


def test_the_page_on_correcting(tmp_path):
    (tmp_path / "raw.txt").write_text("猫睡了。老师请我们去北京。")
    done = run("bash", "-ec", "".join(blocks("docs/correcting.md", "sh")), cwd=tmp_path)
    chosen, completed = (
        csdg_allennlp.read(tmp_path / f"{n}.conllu") for n in ("chosen", "completed")
    )
    assert list(map(arcs_of, chosen)) == list(map(arcs_of, completed)) != []
    assert "faults: 0" in done.stderr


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
