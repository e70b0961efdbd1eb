"""Parsing concurrent requests together."""

import asyncio
from collections.abc import Callable

from csdg_allennlp.doc.sentence import Document
from csdg_allennlp.errors import InputError
from csdg_allennlp.formats.format import attempt
from csdg_allennlp.pipeline.parser import Parser

Render = Callable[[Document], bytes]
_Answer = asyncio.Future[bytes | InputError]
_Request = tuple[Document, Render, _Answer]


class Batcher:
    """Requests that arrive while the parser is busy form its next batch, so none waits idle."""

    def __init__(self, parser: Parser) -> None:
        self._parser = parser
        self._waiting: list[_Request] = []
        self._turn = asyncio.Lock()

    async def parse(self, item: Document, render: Render) -> bytes:
        """Parse a document in the next batch, and return what `render` makes of it.

        If this is cancelled before the parser reaches the document, it is not parsed.
        """
        answer: _Answer = asyncio.get_running_loop().create_future()
        self._waiting.append((item, render, answer))
        try:
            if len(self._waiting) == 1:
                # Shielded: the batch holds other clients' requests too.
                await asyncio.shield(self._run_next_batch())
            result = await answer
        finally:
            answer.cancel()  # if it is still to come, the batch now passes over it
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
        for answer, result in results:
            if not answer.done():
                answer.set_result(result)

    def _answers(self, batch: list[_Request]) -> list[tuple[_Answer, bytes | InputError]]:
        wanted = ((item, (render, answer)) for item, render, answer in batch if not answer.done())
        return [
            (answer, result if isinstance(result, InputError) else attempt(render, result))
            for result, (render, answer) in self._parser.try_pipe(wanted, as_tuples=True)
        ]
