"""Each command and API on one sentence, on a usual input and on ten times that."""

import asyncio
import json
import socket
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks.comparisons import archive
from benchmarks.harness import ALLENNLP, CSDG, Bench, Cost, header, row
from csdg_allennlp import Sentence
from csdg_allennlp.formats.reading import read_sentences

_CLIENTS = 32


def _unseen(bench: Bench) -> list[Sentence]:
    """Wikipedia sentences of the UD treebank GSDSimp, which nothing here was tuned on."""
    return list(read_sentences(bench.data / "ud" / "zh_gsdsimp-ud-dev.conllu"))


def commands(bench: Bench) -> None:
    usual, out, index = _unseen(bench), bench.work / "out", bench.work / "index"
    bench.run(*CSDG, "kb", "build", bench.data / "entities" / "typed.tsv", "-o", index)
    sizes = {"1": usual[:1], f"{len(usual):,}": usual, f"{10 * len(usual):,}": 10 * usual}
    texts = [bench.write(f"{size}.txt", sentences) for size, sentences in sizes.items()]
    graphs = [text.with_suffix(".conll") for text in texts]
    records = [text.with_suffix(".jsonl") for text in texts]
    for text, graph, record in zip(texts, graphs, records, strict=True):
        bench.run(*CSDG, "parse", text, "--input", "lines", "-o", record)
        bench.run(*CSDG, "convert", record, "-o", graph)

    def csdg(*command: object) -> Callable[[Path], Cost]:
        return lambda path: bench.run(*CSDG, *(path if part is ... else part for part in command))

    def probe(name: str) -> Callable[[Path], Cost]:
        return lambda path: bench.probe(name, path)

    header("Sentences", *sizes)
    for title, measure, paths in [
        ("csdg parse, text", csdg("parse", ..., "-o", out), texts),
        ("csdg parse, text to roles", csdg("parse", ..., "--output", "roles", "-o", out), texts),
        ("csdg parse, text to events", csdg("parse", ..., "--output", "events", "-o", out), texts),
        ("csdg parse, text, with --kb", csdg("parse", ..., "--kb", index, "-o", out), texts),
        ("csdg teach", csdg("teach", ..., "-o", out), texts),
        ("csdg parse, CoNLL", csdg("parse", ..., "-o", out), graphs),
        ("csdg parse --keep-arcs", csdg("parse", ..., "--keep-arcs", "-o", out), graphs),
        ("csdg convert", csdg("convert", ..., "--to", "jsonl", "-o", out), graphs),
        ("csdg convert, to roles", csdg("convert", ..., "--to", "roles", "-o", out), graphs),
        (
            "csdg search --roles",
            csdg("search", ..., "--roles", "--label", "Agt", "-o", out),
            graphs,
        ),
        ("csdg score", csdg("score", ..., ...), graphs),
        ("csdg score --by all", csdg("score", ..., ..., "--by", "all"), graphs),
        ("csdg check", csdg("check", ...), graphs),
        ("csdg choose", csdg("choose", ..., "-o", out), records),
        ("csdg annotate", csdg("annotate", ..., "--kb", index, "-o", out), graphs),
        ("csdg draw", csdg("draw", ..., "--format", "html", "-o", out), graphs),
        ("parser.pipe, loaded", probe("pipe"), texts),
        ("parser(text) in a loop, loaded", probe("call"), texts),
        ("nlp.pipe with our tokenizer, loaded", probe("spacy"), texts),
    ]:
        row(title, *map(measure, paths))
    words = sum(len(sentence.words) for sentence in read_sentences(graphs[-1]))
    seconds = csdg("annotate", ..., "--kb", index, "-o", out)(graphs[-1]).seconds
    print(f"\ncsdg annotate, start-up included: {words / seconds:,.0f} words/s\n")


def model_commands(bench: Bench) -> None:
    one = bench.write("one.txt", _unseen(bench)[:1])
    header("Command", "Cost")
    row("csdg init", bench.run(*CSDG, "init", bench.work / "init"))
    tiny = bench.work / "tiny"
    row("allennlp train, tiny", bench.run(*ALLENNLP, "train", "fixtures/tiny.jsonnet", "-s", tiny))
    row("csdg plot, tiny", bench.run(*CSDG, "plot", tiny))
    best = archive(bench, "best")
    row("csdg export, best", bench.run(*CSDG, "export", best, "-o", bench.work / "bundle"))
    for title, model in ("archive", best), ("int8 bundle", bench.work / "bundle"):
        cost = bench.run(*CSDG, "parse", one, "--model", model)
        row(f"csdg parse, best's {title}, 1 sentence", cost)


def finetune(bench: Bench) -> None:
    """The command prints its scores, which are shown too."""
    train, dev = (bench.data / "medical" / f"medical.{part}.conllu" for part in ("train", "dev"))
    sentences = list(read_sentences(train, on_invalid=lambda error: None))
    for count in 200, len(sentences):
        corpus = bench.write("medical.conllu", sentences[:count])
        start = time.perf_counter()
        command = [*CSDG, "finetune", corpus, "--dev", dev, "-o", bench.work / "tuned"]
        subprocess.run(command, check=True, stderr=subprocess.DEVNULL)
        print(f"{count:,} sentences: {time.perf_counter() - start:.0f} s\n", flush=True)


async def _post_all(port: int, texts: list[str], clients: int) -> None:
    """Bare keep-alive clients: an HTTP library would take the cores from the server."""

    async def client(remaining: Iterator[str]) -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        for text in remaining:
            body = json.dumps({"text": text}).encode()
            head = "POST /api/parse HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json"
            writer.write(f"{head}\r\nContent-Length: {len(body)}\r\n\r\n".encode() + body)
            answer = (await reader.readuntil(b"\r\n\r\n")).lower()
            assert answer.startswith(b"http/1.1 200"), answer
            await reader.readexactly(int(answer.split(b"content-length:")[1].split()[0]))
        writer.close()

    remaining = iter(texts)
    await asyncio.gather(*(client(remaining) for _ in range(clients)))


def server(bench: Bench) -> None:
    sentences = 4 * _unseen(bench)
    texts = [sentence.text for sentence in sentences]
    piped = bench.probe("pipe", bench.write("served.txt", sentences)).seconds
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    header("Interface", "Sentences/s", "Share of parser.pipe")
    row("parser.pipe", f"{len(texts) / piped:,.0f}", "1.00")
    with subprocess.Popen(
        [*CSDG, "serve", "--port", str(port)], stderr=subprocess.DEVNULL
    ) as process:
        try:
            time.sleep(5)
            for clients, size in (1, 1), (_CLIENTS, 1), (_CLIENTS, 10):
                requests = ["\n".join(texts[at : at + size]) for at in range(0, len(texts), size)]
                start = time.perf_counter()
                asyncio.run(_post_all(port, requests, clients))
                seconds = time.perf_counter() - start
                title = f"csdg serve, clients: {clients}, sentences in a request: {size}"
                row(title, f"{len(texts) / seconds:,.0f}", f"{piped / seconds:.2f}")
        finally:
            process.terminate()
