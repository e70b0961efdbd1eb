"""A picture of where a parse goes wrong."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from csdg_allennlp.display.figures import panels, plain_text_style
from csdg_allennlp.errors import InputError
from csdg_allennlp.formats.outputs import open_binary_output

_MOST_BARS = 20
_FORMATS = ("png", "svg", "pdf")


def plot_breakdowns(
    tables: Mapping[str, Sequence[Mapping[str, Any]]], path: str, warn: Callable[[str], None]
) -> None:
    """Save a bar chart of each breakdown's LF, and of the confusions' counts."""
    if (kind := Path(path).suffix[1:].lower()) not in _FORMATS:
        raise InputError(f"a plot's name ends in one of .{', .'.join(_FORMATS)}", path)
    charts = {name: dict(_bar(name, row) for row in tables[name][:_MOST_BARS]) for name in tables}
    with plain_text_style("".join(text for bars in charts.values() for text in bars), warn):
        figure, all_axes = panels(len(charts), (5.5, 4.5))
        for axes, (name, bars) in zip(all_axes, charts.items(), strict=True):
            axes.bar_label(axes.barh(list(bars), list(bars.values())), fmt="%.0f", padding=2)
            axes.invert_yaxis()
            if name == "confusions":
                axes.set(title="Commonest confusions: gold → predicted", xlabel="arcs")
            else:
                axes.set(title=f"By {name}, with the gold arcs", xlabel="LF", xlim=(0, 108))
        with open_binary_output(path) as file:
            figure.savefig(file, format=kind, dpi=110)


def _bar(name: str, row: Mapping[str, Any]) -> tuple[str, float]:
    if name == "confusions":
        return f"{row['gold']} → {row['predicted']}", row["count"]
    return f"{row[name]} ({row['gold']:,})", row["LF"]
