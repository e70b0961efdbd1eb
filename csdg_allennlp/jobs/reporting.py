"""Messages and progress, which go to standard error."""

import sys
from collections.abc import Iterable
from typing import TypeVar

Item = TypeVar("Item")


def log(message: object) -> None:
    """Print one line under the command's name."""
    print(f"csdg: {message}", file=sys.stderr)


def progress(items: Iterable[Item], unit: str) -> Iterable[Item]:
    """Count on standard error once a job has run for a few seconds."""
    from tqdm import tqdm

    interval = 0.5 if sys.stderr.isatty() else 10
    return tqdm(items, unit=f" {unit}", delay=3, mininterval=interval)
