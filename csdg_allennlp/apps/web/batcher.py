"""Parsing concurrent requests together."""

import asyncio
from collections.abc import Callable

from csdg_allennlp.doc.sentence import Document
from csdg_allennlp.errors import InputError
from csdg_allennlp.pipeline.parser import Parser

Render = Callable[[Document], bytes]
_Request = tuple[Document, Render, "asyncio.Future[bytes | InputError]"]


class Batcher:
    """Requests that arrive while the parser is busy form its next batch, so none waits idle."""

    def __init__(self, parser: Parser) -> None:
        self._parser = parser
        self._waiting: list[_Request] = []
        self._turn = asyncio.Lock()

    async def parse(self, item: Document, render: Render) -> bytes:
        """Parse a document in the next batch, and return what `render` makes of it."""
        answer: asyncio.Future[bytes | InputError] = asyncio.get_running_loop().create_future()
        self._waiting.append((item, render, answer))
        if len(self._waiting) == 1:
            # Shielded: the batch holds other clients' requests too.
            await asyncio.shield(self._run_next_batch())
        result = await answer
        if isinstance(result, InputError):
            raise result
        return result

    async def _run_next_batch(self) -> None:
        async with self._turn:
            batch, self._waiting = self._waiting, []
            try:
                results = await asyncio.to_thread(self._answers, batch)
            except Exception as error:  # every request must hear of it
                for *_, answer in batch:
                    if not answer.done():
                        answer.set_exception(error)
                return
        for (*_, answer), result in zip(batch, results, strict=True):
            if not answer.done():
                answer.set_result(result)

    def _answers(self, batch: list[_Request]) -> list[bytes | InputError]:
        results = self._parser.try_pipe(item for item, _, _ in batch)
        return [
            result if isinstance(result, InputError) else render(result)
            for (_, render, _), result in zip(batch, results, strict=True)
        ]
