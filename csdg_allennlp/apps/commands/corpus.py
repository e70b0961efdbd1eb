"""`csdg score` and `csdg convert`."""

import argparse
import json
from functools import partial

from csdg_allennlp.apps.commands import options
from csdg_allennlp.apps.commands.paths import InputPath
from csdg_allennlp.errors import InputError
from csdg_allennlp.formats.outputs import open_packed_output
from csdg_allennlp.formats.reading import read_sentences
from csdg_allennlp.jobs.reporting import log, progress
from csdg_allennlp.jobs.writing import OUTPUT_FORMATS, Output
from csdg_allennlp.scoring import metrics as scoring


def add_commands(commands: options.Commands) -> None:
    """Declare `score` and `convert`."""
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
    options.add_encoding(parser)

    parser = options.command(commands, "convert", convert)
    options.add_file_in_and_out(parser)
    parser.add_argument(
        "--to", "--output", choices=OUTPUT_FORMATS, help="default: by OUT's suffix, else conllu"
    )
    parser.add_argument(
        "--skip-invalid", action="store_true", help="report and leave out malformed sentences"
    )


def score(args: argparse.Namespace) -> None:
    """Score predictions with the official metrics, in percent."""
    files = (read_sentences(path, args.encoding) for path in (args.gold, args.predicted))
    count = partial(scoring.graph_counts, punctuation=args.punctuation)
    scorers = [(scoring.tree_counts if args.trees else count)]
    scorers += [scoring.word_counts] if args.spans else []
    counts = scoring.Counts()
    for pair in scoring.paired(next(files), next(files), same_words=not args.spans):
        for scorer in scorers:
            counts.update(scorer(*pair))
    if not counts:
        raise InputError("the file holds no sentences", args.gold)
    metrics = (scoring.tree_metrics if args.trees else scoring.graph_metrics)(counts)
    metrics |= scoring.span_metrics(counts) if args.spans else {}
    if args.json:
        print(json.dumps({key: round(value, 2) for key, value in metrics.items()}))
    else:
        print("\n".join(f"{key:<6}{value:6.2f}" for key, value in metrics.items()))


def convert(args: argparse.Namespace) -> None:
    """Change a corpus to another format, or to a table of its events, roles, arcs or entities."""
    on_invalid = log if args.skip_invalid else None
    output = Output.chosen(args.to, args.out)
    with open_packed_output(args.out) as file:
        sentences = read_sentences(args.file, args.encoding, on_invalid=on_invalid)
        output.write(output.pieces(progress(sentences, "sentences")), file, log)
