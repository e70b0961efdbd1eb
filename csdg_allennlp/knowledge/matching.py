"""The one matcher that dictionaries, the user's names and knowledge bases share."""

from collections.abc import Callable, Iterator
from typing import TypeVar

Found = TypeVar("Found")
# Takes a range of positions. Says whether any entry starts with it, and gives a true value if the
# range is itself an entry to accept.
Look = Callable[[int, int], tuple[bool, Found | None]]


def longest_matches(length: int, look: Look[Found]) -> Iterator[tuple[int, int, Found]]:
    """The leftmost, longest entries among `length` words or units: first, stop and value."""
    first = 0
    while first < length:
        longest = None
        for stop in range(first + 1, length + 1):
            is_prefix, found = look(first, stop)
            if not is_prefix:
                break
            if found:
                longest = first, stop, found
        if longest:
            yield longest
        first = longest[1] if longest else first + 1
