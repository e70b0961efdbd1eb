"""The routes. The leading underscore keeps `--include-package` from importing FastAPI."""

import json
from functools import partial
from pathlib import Path
from typing import Literal

from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel, ConfigDict

from csdg_allennlp import __version__
from csdg_allennlp.apps.web._limits import MAX_BODY_BYTES, MAX_REQUESTS, Limits
from csdg_allennlp.apps.web.batcher import Batcher
from csdg_allennlp.display.diagram import draw_figure
from csdg_allennlp.errors import InputError
from csdg_allennlp.graphs.sentence import Document
from csdg_allennlp.graphs.writers import formatted
from csdg_allennlp.pipeline.parser import Parser

_STATIC = Path(__file__).with_name("static")
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; style-src 'unsafe-inline'; img-src data:",
    "X-Content-Type-Options": "nosniff",
}
_MEDIA_TYPES = {"json": "application/json", "html": "text/html"}


class ParseRequest(BaseModel):
    """Running `text`, or one sentence's `words` with optional tags."""

    model_config = ConfigDict(
        extra="forbid", json_schema_extra={"examples": [{"text": "妈妈用锅熬小米。"}]}
    )
    text: str | None = None
    words: list[str] | None = None
    pos: list[str | None] | None = None
    knowledge: list[str | None] | None = None


class Head(BaseModel):
    head: int
    label: str
    probability: float | None


class ParsedWord(BaseModel):
    id: int
    form: str
    start: int
    end: int
    pos: str | None
    knowledge: str | None
    heads: list[Head]


class ParsedSentence(BaseModel):
    text: str
    offset: int
    words: list[ParsedWord]


class ParsedText(BaseModel):
    text: str
    sentences: list[ParsedSentence]


class Problem(BaseModel):
    detail: str


def _render(output: str, document: Document) -> str:
    if output == "json":
        return json.dumps(document.to_json(), ensure_ascii=False)
    return "".join(map(draw_figure, document) if output == "html" else formatted(document, output))


def create_app(parser: Parser, max_requests: int = MAX_REQUESTS) -> FastAPI:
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
        request: ParseRequest, output: Literal["json", "jsonl", "conll", "conllu", "html"] = "json"
    ) -> Response:
        """Parse text or words into semantic dependency graphs."""
        record = request.model_dump(exclude_none=True)
        item = record["text"] if record.keys() == {"text"} else record
        try:
            content = await batcher.parse(item, partial(_render, output))
        except InputError as error:
            raise HTTPException(422, str(error)) from None
        return Response(
            content, headers=_HEADERS, media_type=_MEDIA_TYPES.get(output, "text/plain")
        )

    @app.exception_handler(RequestValidationError)
    async def explain(_: Request, error: RequestValidationError) -> Response:
        causes = (f"{'.'.join(map(str, one['loc']))}: {one['msg']}" for one in error.errors()[:3])
        return JSONResponse({"detail": "; ".join(causes).encode(errors="replace").decode()}, 422)

    @app.get("/", include_in_schema=False)
    async def page() -> Response:
        return FileResponse(_STATIC / "index.html", headers=_HEADERS)

    app.mount("/static", StaticFiles(directory=_STATIC))
    return app
