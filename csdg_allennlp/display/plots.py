"""Pictures of a training run."""

import json
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from csdg_allennlp.display.figures import panels, plain_text_style
from csdg_allennlp.display.history import CONFUSION, SNAPSHOTS, epoch_metrics, snapshots
from csdg_allennlp.errors import InputError

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Snapshot = dict[str, Any]
_CURVES = ("LF", "UF", "LAS", "UAS", "macro_f1", "mlp_macro_f1")
_MOST_LABELS = 24


def plot_run(run: Path, folder: Path, warn: Callable[[str], None]) -> Iterator[Path]:
    """Draw a training run's pictures into the folder, and yield their paths."""
    epochs, moments = epoch_metrics(run), snapshots(run)
    if not epochs and not moments:
        raise InputError("holds no finished epoch of allennlp train", str(run))
    with plain_text_style("".join(moments[0]["words"]) if moments else "", warn):
        figures = {"curves": _curves(epochs)} if epochs else {}
        if moments:
            figures |= {"arc_scores": _arc_scores(moments), "relations": _relations(moments)}
            if len(moments[0]["pos"]) > 2:
                figures["pos_embeddings"] = _pos_embeddings(moments)
        if (confusion := run / SNAPSHOTS / CONFUSION).exists():
            figures["label_confusion"] = _confusion(json.loads(confusion.read_bytes()))
        folder.mkdir(parents=True, exist_ok=True)
        for name, figure in figures.items():
            figure.savefig(folder / f"{name}.png", dpi=110)
            yield folder / f"{name}.png"


def _title(moment: Snapshot) -> str:
    return f"after {moment['sentences']:,} sentences"


def _curves(epochs: list[Snapshot]) -> "Figure":
    figure, all_axes = panels(2, (5, 3.6))
    groups = ["training_loss", "validation_loss"], [f"validation_{key}" for key in _CURVES]
    for axes, keys in zip(all_axes, groups, strict=True):
        for key in keys:
            if points := [(one["epoch"] + 1, one[key]) for one in epochs if key in one]:
                axes.plot(*zip(*points, strict=True), marker=".", label=key.replace("_", " ", 1))
                axes.legend()
        axes.set_xlabel("epoch")
        axes.xaxis.get_major_locator().set_params(integer=True)
        axes.grid(alpha=0.3)
    return figure


def _arc_scores(moments: list[Snapshot]) -> "Figure":
    words = moments[0]["words"]
    side = max(4.5, min(0.3 * len(words) + 1.5, 12))
    figure, all_axes = panels(len(moments), (side + 0.6, side))
    for axes, moment in zip(all_axes, moments, strict=True):
        figure.colorbar(axes.imshow(moment["arc_scores"][1:], cmap="Blues"), ax=axes, shrink=0.6)
        heads, rows = [arc[1] for arc in moment["arcs"]], [arc[0] - 1 for arc in moment["arcs"]]
        axes.scatter(heads, rows, s=14, color="darkorange")
        axes.set_xticks(range(len(words) + 1), ["ROOT", *words], rotation=90)
        axes.set_yticks(range(len(words)), words)
        axes.set(title=_title(moment), xlabel="head", ylabel="dependent")
    figure.suptitle("Arc scores. Dots are gold arcs.")
    return figure


def _relations(moments: list[Snapshot]) -> "Figure":
    """For each gold arc, every label's score."""
    words, arcs = ["ROOT", *moments[0]["words"]], moments[0]["arcs"]
    figure, all_axes = panels(len(moments), (6, max(3, 0.26 * len(arcs) + 1)))
    for axes, moment in zip(all_axes, moments, strict=True):
        for row, (arc, scores) in enumerate(zip(arcs, moment["label_scores"], strict=True)):
            by_label = dict(zip(moment["labels"], scores, strict=True))
            axes.scatter(scores, [row] * len(scores), s=6, color="lightgrey")
            if arc[2] in by_label:
                axes.scatter(by_label.pop(arc[2]), row, s=48, color="gold", edgecolor="black")
            rival = max(by_label, key=by_label.__getitem__)
            axes.scatter(by_label[rival], row, s=18, color="red")
            at = by_label[rival], row
            axes.annotate(rival, at, (4, 3), textcoords="offset points", size=7, color="red")
        names = [f"{words[head]} → {words[word]}: {label}" for word, head, label in arcs]
        axes.set_yticks(range(len(arcs)), names)
        axes.set(title=_title(moment), xlabel="score", ylim=(len(arcs), -1))
    figure.suptitle("Relation scores of gold arcs: the gold label in yellow, its best rival in red")
    return figure


def _pos_embeddings(moments: list[Snapshot]) -> "Figure":
    """All moments share the last one's principal components, so that movement shows."""
    tags, vectors = list(moments[0]["pos"]), np.array([list(m["pos"].values()) for m in moments])
    vectors -= vectors[-1].mean(0)
    points = vectors @ np.linalg.svd(vectors[-1], full_matrices=False)[2][:2].T
    figure, all_axes = panels(len(moments), (6, 5))
    for index, (axes, moment) in enumerate(zip(all_axes, moments, strict=True)):
        axes.plot(points[: index + 1, :, 0], points[: index + 1, :, 1], color="lightgrey", zorder=0)
        axes.scatter(*points[index].T, s=14)
        for tag, point in zip(tags, points[index], strict=True):
            axes.annotate(tag, point, (3, 3), textcoords="offset points", size=8)
        axes.set_title(_title(moment))
    figure.suptitle("POS embeddings in two dimensions, with their paths so far")
    return figure


def _confusion(entries: list[tuple[str, str, int]]) -> "Figure":
    totals: Counter[str] = Counter()
    for gold, _, count in entries:
        totals[gold] += count
    labels = [label for label, _ in totals.most_common(_MOST_LABELS)]
    shares = np.zeros((max(len(labels), 1), len(labels) + 1))
    for gold, predicted, count in entries:
        if gold in labels:
            column = labels.index(predicted) if predicted in labels else -1
            shares[labels.index(gold), column] += 100 * count / totals[gold]
    figure, (axes,) = panels(1, (9, 8))
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=100)
    for (row, column), share in np.ndenumerate(shares):
        if share >= 1:
            colour = "white" if share > 50 else "black"
            axes.text(column, row, f"{share:.0f}", ha="center", va="center", size=7, color=colour)
    axes.set_xticks(range(len(labels) + 1), [*labels, "(other)"], rotation=90)
    axes.set_yticks(range(len(labels)), [f"{label} ({totals[label]})" for label in labels])
    title = "Labels of arcs with the right head at the last validation, in % of each row"
    axes.set(title=title, xlabel="predicted", ylabel="gold")
    return figure
