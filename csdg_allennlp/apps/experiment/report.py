"""An experiment's results as Markdown."""

import statistics
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from csdg_allennlp.apps.experiment.runs import Results
from csdg_allennlp.scoring.metrics import graph_metrics
from csdg_allennlp.scoring.significance import paired_bootstrap

_METRICS = ("LF", "UF", "NLF", "NUF")


def _table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows)]
    return "\n".join([title, "", *lines])


def _spread(values: Sequence[float]) -> str:
    deviation = f" ± {statistics.stdev(values):.2f}" if len(values) > 1 else ""
    return f"{statistics.mean(values):.2f}{deviation}"


def _scores(runs: Sequence[dict[str, Any]], domain: str) -> list[str]:
    metrics = [graph_metrics(sum(map(Counter, run["counts"][domain]), Counter())) for run in runs]
    return [_spread([one[key] for one in metrics]) for key in _METRICS]


def _labelled_rows(runs: Sequence[dict[str, Any]], domain: str) -> np.ndarray:
    """Each sentence's counts, summed over the seeds."""
    counts: list[Iterable[Counter[str]]] = [map(Counter, run["counts"][domain]) for run in runs]
    return np.sum(
        [[(c["L_correct"], c["L_gold"] + c["L_predicted"]) for c in run] for run in counts], 0
    )


def _correlation(runs: Sequence[dict[str, Any]]) -> str:
    epochs = [pair for run in runs for pair in run["epochs"]]
    try:
        return f"{statistics.correlation(*zip(*epochs, strict=True)):.3f}"
    except statistics.StatisticsError:
        return "undefined"


def report(results: Results, compare: Sequence[str] | None) -> str:
    """The tables of scores, thresholds and significance. `compare` names two variants."""
    first, *others = results
    everything = [run for runs in results.values() for run in runs]
    domains, sweep = list(everything[0]["counts"]), everything[0]["sweep"]
    scores = _table(
        f"Test scores: mean ± standard deviation over {len(results[first])} seeds",
        ["Variant", *(f"{domain} {key}" for domain in domains for key in _METRICS)],
        (
            [name, *(cell for d in domains for cell in _scores(runs, d))]
            for name, runs in results.items()
        ),
    )
    thresholds = _table(
        "Validation LF by threshold: mean over all runs",
        ["Decoder", *sweep["dag"]],
        (
            [
                kind,
                *(f"{statistics.mean(r['sweep'][kind][t] for r in everything):.2f}" for t in row),
            ]
            for kind, row in sweep.items()
        ),
    )
    tests = []
    for before, after in [compare] if compare else [(first, other) for other in others]:
        for domain in domains:
            gain, p = paired_bootstrap(
                *(_labelled_rows(results[v], domain) for v in (before, after))
            )
            tests.append([f"{after} against {before}", domain, f"{gain:+.2f}", f"{p:.4f}"])
    title = "Paired bootstrap over test sentences, with the seeds pooled"
    bootstrap = [_table(title, ["Systems", "Domain", "LF gain", "p"], tests)] if tests else []
    correlation = (
        f"Pearson correlation of validation LF and UF over all epochs: {_correlation(everything)}"
    )
    return "\n\n".join([scores, thresholds, correlation, *bootstrap])
