"""Bounds on the size and number of requests, applied before a body is read."""

import asyncio

from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_BODY_BYTES = 100_000
MAX_REQUESTS = 64
_BODY_SECONDS = 30


class Limits:
    """ASGI middleware that refuses a body that is too large or slow, and requests past a number."""

    def __init__(self, app: ASGIApp, max_requests: int) -> None:
        self._app, self._free = app, max_requests

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["method"] != "POST":
            await self._app(scope, receive, send)
        elif not self._free:
            busy = JSONResponse({"detail": "the server is busy"}, 503, {"Retry-After": "1"})
            await busy(scope, receive, send)
        else:
            self._free -= 1
            try:
                await self._serve(scope, receive, send)
            finally:
                self._free += 1

    async def _serve(self, scope: Scope, receive: Receive, send: Send) -> None:
        body, more, app = bytearray(), True, self._app
        try:
            async with asyncio.timeout(_BODY_SECONDS):  # a stalled client must not keep its place
                while more and len(body) <= MAX_BODY_BYTES:
                    message = await receive()
                    body += message.get("body", b"")
                    more = message.get("more_body", False)
        except TimeoutError:
            app = JSONResponse({"detail": "the body came too slowly"}, 408)
        if len(body) > MAX_BODY_BYTES:
            detail = f"the body is over {MAX_BODY_BYTES:,} bytes; use csdg parse for long texts"
            app = JSONResponse({"detail": detail}, 413)
        unread: list[Message] = [{"type": "http.request", "body": bytes(body)}]

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        await app(scope, replay, send)
