"""How many threads are worth running."""

from functools import cache


@cache
def usable_cores() -> int:
    """The number of cores within the process's affinity and its container's CPU quota."""
    from loky import cpu_count  # slow to import, and a short job never asks

    return cpu_count()
