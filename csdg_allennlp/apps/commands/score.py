"""`csdg score`."""

import argparse
import json
from collections.abc import Mapping, Sequence
from typing import Any

from csdg_allennlp.apps.commands import options
from csdg_allennlp.apps.commands.paths import InputPath
from csdg_allennlp.errors import InputError, require_extra
from csdg_allennlp.formats.reading import read_sentences
from csdg_allennlp.jobs.reporting import log
from csdg_allennlp.scoring.breakdowns import BREAKDOWNS, Breakdowns
from csdg_allennlp.scoring.comparison import Comparison
from csdg_allennlp.scoring.metrics import paired
from csdg_allennlp.scoring.significance import paired_bootstrap

Rows = Sequence[Mapping[str, Any]]


def add_commands(commands: options.Commands) -> None:
    """Declare `score`."""
    parser = options.command(commands, "score", score)
    parser.add_argument("gold", type=InputPath, metavar="GOLD")
    parser.add_argument(
        "predicted", type=InputPath, metavar="PREDICTED", help="- for standard input"
    )
    parser.add_argument("--punctuation", action="store_true", help="score punctuation too")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    kind = parser.add_mutually_exclusive_group()
    kind.add_argument("--trees", action="store_true", help="UAS and LAS, as the UD scorer gives")
    kind.add_argument(
        "--spans", action="store_true", help="align words by character, and score words and POS too"
    )
    parser.add_argument(
        "--by",
        action="append",
        choices=(*BREAKDOWNS, "all"),
        help="break the labelled scores down; repeat for several",
    )
    parser.add_argument(
        "--against", type=InputPath, metavar="OTHER", help="test the gain over another parse"
    )
    parser.add_argument("-o", dest="out", metavar="PLOT", help="plot the breakdowns: .png or .svg")
    options.add_encoding(parser)


def score(args: argparse.Namespace) -> None:
    """Score predictions with the official metrics, in percent, and show where the errors are."""
    asked = args.by or (["all"] if args.out else [])
    names = [name for name in BREAKDOWNS if name in asked or "all" in asked]
    if names and args.trees:
        raise InputError("breakdowns are of graphs; leave out --trees")
    if args.against and "-" in (args.gold, args.against):
        raise InputError("with --against, GOLD and OTHER must be files")
    breakdowns = Breakdowns(args.punctuation) if names else None
    totals, rows = _compared(args, args.predicted, breakdowns)
    tables: dict[str, Rows] = {name: breakdowns.rows(name) for name in names if breakdowns}
    if breakdowns and "label" in names:
        tables["confusions"] = breakdowns.confusions()
    if args.out:
        require_extra("plot", "csdg score -o")
        from csdg_allennlp.display.error_plots import plot_breakdowns

        plot_breakdowns(tables, args.out, log)
    if args.against:
        key, (theirs, their_rows) = "LAS" if args.trees else "LF", _compared(args, args.against)
        gain, p = paired_bootstrap(their_rows, rows)
        tables["against"] = [{key: totals[key], "other": theirs[key], "gain": gain, "p": p}]
    if args.json:
        rounded = {name: list(map(_rounded, own)) for name, own in tables.items()}
        print(json.dumps(_rounded(totals) | rounded, ensure_ascii=False))
    else:
        width = max(map(len, ["words", *totals])) + 1
        lines = "\n".join(f"{key:<{width}}{value:6.2f}" for key, value in totals.items())
        print("\n\n".join([lines, *(_aligned(own) for own in tables.values() if own)]))


def _compared(
    args: argparse.Namespace, path: str, breakdowns: Breakdowns | None = None
) -> tuple[dict[str, float], Any]:
    """A parse's totals, and its rows for the bootstrap."""
    comparison = Comparison(args.trees, args.spans, args.punctuation, breakdowns)
    gold, predicted = (read_sentences(one, args.encoding) for one in (args.gold, path))
    rows = comparison.add_all(paired(gold, predicted, same_words=not args.spans))
    if not len(rows):
        raise InputError("the file holds no sentences", args.gold)
    return comparison.scores(), rows


def _decimals(key: str) -> int:
    return 4 if key == "p" else 2


def _rounded(row: Mapping[str, Any]) -> dict[str, Any]:
    return {k: round(v, _decimals(k)) if isinstance(v, float) else v for k, v in row.items()}


def _aligned(rows: Rows) -> str:
    """A header and the rows, with text to the left and numbers to the right."""
    columns = []
    for key, first in rows[0].items():
        form = f".{_decimals(key)}f" if isinstance(first, float) else ""
        cells = [key, *(format(row[key], form) for row in rows)]
        side = "<" if isinstance(first, str) else ">"
        columns.append([format(cell, f"{side}{max(map(len, cells))}") for cell in cells])
    return "\n".join("  ".join(line).rstrip() for line in zip(*columns, strict=True))
