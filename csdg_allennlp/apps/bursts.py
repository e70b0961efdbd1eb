"""Input from a pipe, in the bursts that it arrives in."""

import queue
import threading
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

Item = TypeVar("Item")

_AHEAD = 4000
# A producer that is this long silent has paused. A fast one refills the pipe well within it.
_PAUSE_SECONDS = 0.02
_END = object()


def bursts(items: Iterable[Item]) -> Iterator[Iterator[Item]]:
    """The items in groups, each of which ends when no more are waiting.

    Read one to its end before the next.
    """
    waiting: queue.Queue[Any] = queue.Queue(_AHEAD)
    failures: list[Exception] = []

    def read() -> None:
        try:
            for item in items:
                waiting.put(item)
        except Exception as error:  # raised again in the caller's thread
            failures.append(error)
        waiting.put(_END)

    def burst(item: Item) -> Iterator[Item]:
        try:
            while item is not _END:
                yield item
                item = waiting.get(timeout=_PAUSE_SECONDS)
            waiting.put(_END)
        except queue.Empty:
            return

    threading.Thread(target=read, daemon=True).start()
    while (first := waiting.get()) is not _END:
        yield burst(first)
    if failures:
        raise failures[0]
