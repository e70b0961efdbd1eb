"""Whether one system is really better than another."""

import numpy as np

_RESAMPLES = 10_000


def paired_bootstrap(first: np.ndarray, second: np.ndarray) -> tuple[float, float]:
    """The second system's gain in F, and its two-sided p-value over resampled sentences.

    Each system has a row for each sentence: correct arcs, and gold plus predicted arcs.
    """

    def gain(weights: np.ndarray) -> float:
        sums = [weights @ system for system in (first, second)]
        before, after = (200 * correct / max(arcs, 1) for correct, arcs in sums)
        return after - before

    size, generator = len(first), np.random.default_rng(0)
    observed = gain(np.ones(size))
    draws = (
        np.bincount(generator.integers(size, size=size), minlength=size) for _ in range(_RESAMPLES)
    )
    as_extreme = sum(abs(gain(weights) - observed) >= abs(observed) for weights in draws)
    return observed, (as_extreme + 1) / (_RESAMPLES + 1)
