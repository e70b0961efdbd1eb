"""`csdg draw` and `csdg plot`."""

import argparse
import itertools
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from csdg_allennlp.apps.commands import options
from csdg_allennlp.apps.commands.paths import InputPath
from csdg_allennlp.errors import InputError, require_extra
from csdg_allennlp.formats.outputs import open_output
from csdg_allennlp.formats.reading import read_sentences
from csdg_allennlp.jobs.reporting import log
from csdg_allennlp.scoring.breakdowns import error_count
from csdg_allennlp.scoring.metrics import paired

if TYPE_CHECKING:
    from csdg_allennlp.display.diagram import Subject


def add_commands(commands: options.Commands) -> None:
    """Declare `draw` and `plot`."""
    parser = options.command(commands, "draw", draw)
    options.add_file_in_and_out(parser)
    parser.add_argument("--text", help="parse and draw this instead of a parsed file")
    parser.add_argument(
        "--gold", type=InputPath, metavar="FILE", help="show the differences from this file"
    )
    parser.add_argument("--sentence", type=options.positive, metavar="N", help="only the Nth")
    parser.add_argument(
        "--errors", action="store_true", help="only sentences that differ from --gold, worst first"
    )
    parser.add_argument("--label", action="append", help="only errors of this label; repeatable")
    parser.add_argument("--limit", type=options.positive, metavar="N", help="only the first N")
    parser.add_argument("--format", choices=("svg", "html"), help="default: html for -o *.html")
    parser.add_argument("--no-confidence", action="store_true", help="leave out the numbers")
    options.add_model(parser)

    parser = options.command(commands, "plot", plot)
    parser.add_argument("folder", metavar="RUN", help="the folder that allennlp train -s wrote")
    parser.add_argument("-o", dest="out", metavar="DIR", help="default: RUN/plots")


def draw(args: argparse.Namespace) -> None:
    """Draw graphs as arc diagrams."""
    from csdg_allennlp.display.diagram import draw_page, draw_svg, without_confidence

    if args.text is not None and args.file != "-":
        raise InputError("give FILE or --text, not both")
    if (args.errors or args.label) and not args.gold:
        raise InputError("--errors and --label need --gold")
    sentences = (
        read_sentences(args.file, args.encoding)
        if args.text is None
        else options.parser(args)(args.text)
    )
    pairs = (
        paired(read_sentences(args.gold, args.encoding), sentences, same_words=False)
        if args.gold
        else ((None, sentence) for sentence in sentences if sentence.words)
    )
    first = args.sentence - 1 if args.sentence else 0
    subjects = ((own, gold) for gold, own in itertools.islice(pairs, first, args.sentence))
    wanted = _worst_first(subjects, args.label or ()) if args.errors or args.label else subjects
    chosen = list(itertools.islice(wanted, args.limit))
    if args.no_confidence:
        chosen = [(without_confidence(sentence), gold) for sentence, gold in chosen]
    if not chosen:
        raise InputError("there is no such sentence to draw", args.file.strip("-"))
    as_html = (
        args.format == "html" if args.format else Path(args.out or "").suffix[:4].lower() == ".htm"
    )
    with open_output(args.out) as stream:
        stream.writelines(draw_page(chosen) if as_html else [draw_svg(chosen)])


def _worst_first(subjects: Iterable["Subject"], labels: Sequence[str]) -> list["Subject"]:
    counted = ((error_count(gold, own, labels), (own, gold)) for own, gold in subjects if gold)
    wrong = [entry for entry in counted if entry[0]]
    return [subject for _, subject in sorted(wrong, key=lambda entry: -entry[0])]


def plot(args: argparse.Namespace) -> None:
    """Plot a training run: curves, and what the training_pictures callback recorded."""
    require_extra("plot", "csdg plot")
    from csdg_allennlp.display.plots import plot_run

    folder = Path(args.folder)
    for path in plot_run(folder, Path(args.out) if args.out else folder / "plots", log):
        print(path)
