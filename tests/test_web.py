import json
import os
import select
import shutil
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import httpx
import pytest

from csdg_allennlp.apps.web._limits import MAX_BODY_BYTES, MAX_REQUESTS
from csdg_allennlp.graphs.json_format import from_json
from csdg_allennlp.graphs.readers import read_sentences
from tests.support import arcs_of, free_port


def wait_for(condition):
    for _ in range(600):
        with suppress(httpx.TransportError):
            if result := condition():
                return result
        time.sleep(0.05)
    raise TimeoutError


@pytest.fixture(scope="module")
def client():
    port = free_port()
    with (
        subprocess.Popen(["csdg", "serve", "--port", str(port)]) as server,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=60) as client,
    ):
        try:
            wait_for(lambda: client.get("/"))
            yield client
        finally:
            server.terminate()


def test_concurrent_clients_get_the_serial_results(client, parser):
    texts = [
        f"{one.text}他有{n}个。"
        for one in read_sentences("fixtures/train.conll")
        for n in range(12)
    ]
    with ThreadPoolExecutor(32) as pool:
        answers = list(pool.map(lambda text: client.post("/api/parse", json={"text": text}), texts))
    for text, answer in zip(texts, answers, strict=True):
        found = [from_json(sentence) for sentence in answer.json()["sentences"]]
        assert [(s.text, arcs_of(s)) for s in found] == [(s.text, arcs_of(s)) for s in parser(text)]


def test_formats_and_openapi(client):
    answer = client.post(
        "/api/parse?output=conllu", json={"words": ["猫", "睡"], "pos": ["X", "VV"]}
    )
    assert "\n1\t猫\t猫\tX\t" in answer.text
    described = client.get("/openapi.json").json()["paths"]["/api/parse"]["post"]["responses"]
    assert set(described) == {"200", "413", "422", "503"}


@pytest.mark.parametrize(
    "body",
    [
        "{",
        "{}",
        '{"text": 1}',
        '{"text": "\\ud800"}',
        '{"\\ud800": 1}',
        '{"words": ["猫"], "pos": []}',
    ],
)
def test_bad_requests_get_a_reason(client, body):
    answer = client.post("/api/parse", content=body, headers={"Content-Type": "application/json"})
    assert answer.status_code == 422 and isinstance(answer.json()["detail"], str)


def test_big_bodies_get_413_even_without_a_length(client):
    assert client.post("/api/parse", json={"text": "a" * MAX_BODY_BYTES}).status_code == 413
    assert client.post("/api/parse", content=iter([b" " * MAX_BODY_BYTES, b" "])).status_code == 413


def test_overload_gets_503_and_passes(client):
    def status():
        return client.post("/api/parse", json={"text": "猫"}).status_code

    address = "127.0.0.1", client.base_url.port
    with ExitStack() as stack:
        held = [
            stack.enter_context(socket.create_connection(address)) for _ in range(MAX_REQUESTS + 1)
        ]
        for one in held:  # each promises a body that never comes
            one.sendall(b"POST /api/parse HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n")
        (refused,), _, _ = select.select(held, [], [], 20)
        assert refused.recv(99).startswith(b"HTTP/1.1 503")
        assert status() == 503
    assert wait_for(lambda: status() == 200)


@pytest.mark.skipif(not shutil.which("chromedriver"), reason="needs Chromium and its driver")
def test_the_page_in_a_browser(client, tmp_path):
    from selenium import webdriver

    options = webdriver.ChromeOptions()
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking"
    flags += " disable-component-update disable-sync window-size=1200,900"
    flags += " no-sandbox" if hasattr(os, "geteuid") and os.geteuid() == 0 else ""
    for flag in flags.split():
        options.add_argument(f"--{flag}")
    options.add_experimental_option("prefs", {"download.default_directory": str(tmp_path)})
    text = "妈妈用锅熬小米。老师请我们去北京。<img src=x onerror=alert(1)>"
    with webdriver.Chrome(
        options, webdriver.ChromeService(shutil.which("chromedriver"))
    ) as browser:
        browser.get(str(client.base_url))
        browser.find_element("id", "text").clear()
        browser.find_element("id", "text").send_keys(text)
        browser.find_element("id", "parse").click()
        figures = wait_for(lambda: browser.find_elements("tag name", "figure"))
        browser.save_screenshot(str(tmp_path / "page.png"))
        assert "tool" in figures[0].text and "Agt 0.9" in figures[0].text
        assert "<img src=x" in figures[2].text and not browser.find_elements("tag name", "img")
        for output in "conllu", "json":
            browser.find_element("css selector", f"[data-output={output}]").click()
            wait_for((tmp_path / f"graphs.{output}").exists)
        loaded = browser.execute_script(
            "return performance.getEntriesByType('resource').map(e => e.name)"
        )
    assert all(url.startswith(str(client.base_url)) for url in loaded)
    assert json.loads((tmp_path / "graphs.json").read_text())["text"] == text
    assert len(list(read_sentences(tmp_path / "graphs.conllu"))) == 3
