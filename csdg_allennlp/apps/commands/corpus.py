"""`csdg convert`, `csdg check` and `csdg choose`."""

import argparse
from collections.abc import Iterable

from csdg_allennlp.apps.checking import file_faults
from csdg_allennlp.apps.choosing import most_doubtful
from csdg_allennlp.apps.commands import options
from csdg_allennlp.display.relations import LABELS
from csdg_allennlp.doc.sentence import Sentence
from csdg_allennlp.formats.format import Source
from csdg_allennlp.formats.outputs import open_output, open_packed_output
from csdg_allennlp.formats.reading import read_sentences
from csdg_allennlp.jobs.reporting import log, progress
from csdg_allennlp.jobs.writing import OUTPUT_FORMATS, Output


def add_commands(commands: options.Commands) -> None:
    """Declare `convert`, `check` and `choose`."""
    parser = options.command(commands, "convert", convert)
    options.add_file_in_and_out(parser)
    parser.add_argument(
        "--to", "--output", choices=OUTPUT_FORMATS, help="default: by OUT's suffix, else conllu"
    )
    parser.add_argument(
        "--skip-invalid", action="store_true", help="report and leave out malformed sentences"
    )

    parser = options.command(commands, "check", check)
    options.add_file_in_and_out(parser)
    parser.add_argument(
        "--label", action="append", default=[], help="a label of your own to allow; repeatable"
    )

    parser = options.command(commands, "choose", choose)
    options.add_file_in_and_out(parser)
    parser.add_argument("-n", dest="count", type=options.positive, default=200, help="default: 200")


def convert(args: argparse.Namespace) -> None:
    """Change a corpus to another format, or to a table of its events, roles, arcs or entities."""
    on_invalid = log if args.skip_invalid else None
    output = Output.chosen(args.to, args.out)
    sentences = read_sentences(args.file, args.encoding, on_invalid=on_invalid)
    _write(progress(sentences, "sentences"), output, args.out)


def check(args: argparse.Namespace) -> int:
    """Name the unknown labels, cycles, missing roots and other faults of graphs, by line."""
    count = 0
    with open_output(args.out) as stream:
        for fault in file_faults(Source.open(args.file, args.encoding), LABELS.union(args.label)):
            print(fault, file=stream)
            count += 1
    log(f"faults: {count:,}")
    return int(count > 0)


def choose(args: argparse.Namespace) -> None:
    """Choose the sentences of a JSON parse that are most worth correcting."""
    output = Output.chosen(None, args.out)
    sentences = progress(read_sentences(args.file, args.encoding), "sentences")
    _write(most_doubtful(sentences, args.count), output, args.out)


def _write(sentences: Iterable[Sentence], output: Output, path: str | None) -> None:
    with open_packed_output(path) as file:
        output.write(output.pieces(sentences), file, log)
