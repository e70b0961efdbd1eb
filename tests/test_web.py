import asyncio
import csv
import json
import select
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress

import httpx
import pytest

from csdg_allennlp.apps.web._app import _while_connected
from csdg_allennlp.apps.web._limits import MAX_BODY_BYTES, MAX_REQUESTS
from csdg_allennlp.apps.web.batcher import Batcher
from csdg_allennlp.formats.json_format import from_json
from csdg_allennlp.formats.reading import read_sentences
from csdg_allennlp.pipeline.parser import document_of
from tests.support import arcs_of, free_port


def wait_for(condition):
    for _ in range(600):
        with suppress(httpx.TransportError):
            if result := condition():
                return result
        time.sleep(0.05)
    raise TimeoutError


@contextmanager
def serving(port, *options):
    with (
        subprocess.Popen(["csdg", "serve", "--port", str(port), *options]) as server,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=60) as client,
    ):
        try:
            wait_for(lambda: client.get("/"))
            yield server, client
        finally:
            server.kill()


@pytest.fixture(scope="module")
def client():
    with serving(free_port()) as (_, client):
        yield client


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


def test_records_keep_their_fields_and_give_tables(client):
    record = {"text": "猫睡了。狗跑了。", "id": 7, "note": None}
    answer = client.post("/api/parse", json=record).json()
    assert [(one["offset"], one["meta"]) for one in answer["sentences"]] == [
        (offset, {"id": 7, "note": None}) for offset in (0, 4)
    ]
    table = client.post("/api/parse?output=roles", json=record).content.decode("utf-8-sig")
    assert [(row["id"], row["text"]) for row in csv.DictReader(table.splitlines())] == [
        ("7", "猫"),
        ("7", "狗"),
    ]


def test_lines_are_joined_or_read_as_words(client):
    def sentences(query, text):
        found = client.post(f"/api/parse?{query}", json={"text": text}).json()["sentences"]
        return [(one["offset"], [word["form"] for word in one["words"]]) for one in found]

    assert sentences("input=words", "小 猫睡\n\n狗 跑") == [(0, ["小", "猫睡"]), (6, ["狗", "跑"])]
    assert sentences("join_lines=true", "他去北\n京。她来了。")[0] == (
        0,
        ["他", "去", "北京", "。"],
    )


def test_a_long_field_does_not_multiply_the_answer(client):
    record = {"text": "猫。" * 500, "html": "x" * 50_000, "score": float("nan")}
    headers = {"Content-Type": "application/json"}
    for output in "json", "page", "arcs":
        answer = client.post(
            f"/api/parse?output={output}", content=json.dumps(record), headers=headers
        )
        assert 1 <= answer.text.count(record["html"]) <= 5 and "NaN" not in answer.text


def test_a_request_whose_client_has_gone_is_not_parsed(parser):
    class Leaving:
        async def receive(self):
            return {"type": "http.disconnect"}

    async def serve(gone, kept):
        batcher = Batcher(parser)
        async with batcher._turn:  # as while an earlier batch runs
            await _while_connected(Leaving(), batcher.parse(gone, rendered.append))
            waiting = asyncio.ensure_future(batcher.parse(kept, rendered.append))
            await asyncio.sleep(0)
        await waiting

    rendered = []
    asyncio.run(serve(document_of("猫睡了。"), document_of("狗跑了。")))
    assert [document.text for document in rendered] == ["狗跑了。"]
