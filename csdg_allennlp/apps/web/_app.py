"""The routes. The leading underscore keeps `--include-package` from importing FastAPI."""

import asyncio
import itertools
import mimetypes
from collections.abc import Coroutine
from functools import partial
from pathlib import Path
from typing import Any, Literal

from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel, ConfigDict

from csdg_allennlp import __version__
from csdg_allennlp.apps.web._limits import MAX_BODY_BYTES, MAX_REQUESTS, Limits
from csdg_allennlp.apps.web.answers import MEDIA_TYPES, render
from csdg_allennlp.apps.web.batcher import Batcher
from csdg_allennlp.doc.sentence import Document, Sentence
from csdg_allennlp.errors import InputError
from csdg_allennlp.formats.format import valid_sentences
from csdg_allennlp.formats.lines import Line
from csdg_allennlp.formats.reading import Input
from csdg_allennlp.pipeline.parser import Parser, document_of
from csdg_allennlp.text.records import share_record

_STATIC = Path(__file__).with_name("static")
_POLICY = "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src data:"
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "X-Content-Type-Options": "nosniff",
}


class ParseRequest(BaseModel):
    """Running `text`, or one sentence's `words` with optional tags. Other fields are `meta`."""

    model_config = ConfigDict(
        extra="allow", json_schema_extra={"examples": [{"text": "妈妈用锅熬小米。"}]}
    )
    text: str | None = None
    words: list[str] | None = None
    pos: list[str | None] | None = None
    knowledge: list[str | None] | None = None


class Head(BaseModel):
    """An arc into a word. `head` is a word id, or 0 for the root."""

    head: int
    label: str
    probability: float | None
    confidence: float | None


class ParsedWord(BaseModel):
    """A word. A predicate has its modality in `event`."""

    id: int
    form: str
    start: int
    end: int
    pos: str | None
    knowledge: str | None
    heads: list[Head]
    event: str | None = None
    negated: bool = False
    understood: list[Head] = []


class Name(BaseModel):
    """An entity. `start` and `end` index the sentence's text."""

    text: str
    type: str
    start: int
    end: int
    value: str | float | None = None
    currency: str | None = None


class ParsedSentence(BaseModel):
    """A sentence. `offset` is where it starts in the request's text."""

    text: str
    offset: int
    words: list[ParsedWord]
    entities: list[Name] | None = None
    marks_events: bool = False
    meta: dict[str, Any] | None = None


class ParsedText(BaseModel):
    """The answer to a request."""

    text: str
    sentences: list[ParsedSentence]
    meta: dict[str, Any] | None = None


class Problem(BaseModel):
    """Why a request was refused."""

    detail: str


OutputName = Literal[
    "json", "jsonl", "conll", "conllu", "html", "events", "roles", "arcs", "entities", "page"
]


def _document(request: ParseRequest, kind: str, join_lines: bool) -> Document:
    """Still to be parsed. `kind` and `join_lines` are those of `csdg parse`."""
    fields = {key: value for key, value in request if value is not None} | (
        request.model_extra or {}
    )
    document = document_of(fields)
    if request.words is not None or (kind == "text" and not join_lines):
        return document
    ends = list(itertools.accumulate(map(len, document.text.splitlines(True)), initial=0))
    lines = [Line("line", *entry) for entry in enumerate(document.text.splitlines(), 1)]
    document.sentences = []
    for sentence in valid_sentences(Input(kind, join_lines=join_lines).records(lines), None):
        if sentence.text and sentence.origin:
            sentence.offset += ends[sentence.origin.line - 1]
            document.sentences.append(sentence)
    share_record(Sentence(document.text, meta=document.meta), document.sentences)
    return document


async def _while_connected(connection: Request, work: Coroutine[Any, Any, bytes]) -> bytes:
    """The work's result, unless the client goes first. The work is then cancelled."""
    # Once the body is read, the only message left is that the client has gone.
    task, gone = asyncio.ensure_future(work), asyncio.ensure_future(connection.receive())
    try:
        await asyncio.wait([task, gone], return_when=asyncio.FIRST_COMPLETED)
        return task.result() if task.done() else b""
    finally:
        task.cancel()
        gone.cancel()


def create_app(parser: Parser, max_requests: int = MAX_REQUESTS) -> FastAPI:
    """The application that serves the page and the API with this parser."""
    # FastAPI's own documentation pages load scripts from outside.
    app = FastAPI(title="csdg", version=__version__, docs_url=None, redoc_url=None)
    app.add_middleware(Limits, max_requests=max_requests)
    batcher = Batcher(parser)
    problems = {
        413: f"The body is over {MAX_BODY_BYTES:,} bytes.",
        422: "The input cannot be parsed.",
        503: f"{max_requests} requests are in progress.",
    }

    @app.post(
        "/api/parse",
        response_model=ParsedText,
        responses={code: {"model": Problem, "description": why} for code, why in problems.items()},
    )
    async def parse(
        request: ParseRequest,
        connection: Request,
        output: OutputName = "json",
        input: Literal["text", "lines", "words"] = "text",
        join_lines: bool = False,
        language: Literal["en", "zh"] = "en",
    ) -> Response:
        """Parse text or words into semantic dependency graphs."""
        try:
            document = _document(request, input, join_lines)
            content = await _while_connected(
                connection,
                batcher.parse(document, partial(render, output, in_chinese=language == "zh")),
            )
        except InputError as error:
            raise HTTPException(422, str(error).encode(errors="replace").decode()) from None
        return Response(content, headers=_HEADERS, media_type=MEDIA_TYPES.get(output, "text/plain"))

    @app.exception_handler(RequestValidationError)
    async def explain(_: Request, error: RequestValidationError) -> Response:
        causes = (f"{'.'.join(map(str, one['loc']))}: {one['msg']}" for one in error.errors()[:3])
        return JSONResponse({"detail": "; ".join(causes).encode(errors="replace").decode()}, 422)

    @app.get("/", include_in_schema=False)
    async def page() -> Response:
        return FileResponse(_STATIC / "index.html", headers=_HEADERS)

    mimetypes.add_type("text/javascript", ".js")  # a Windows registry may say text/plain
    app.mount("/static", StaticFiles(directory=_STATIC))
    return app
