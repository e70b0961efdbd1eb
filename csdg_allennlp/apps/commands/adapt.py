"""`csdg finetune` and `csdg teach`."""

import argparse
from collections.abc import Iterable
from pathlib import Path

from csdg_allennlp import load
from csdg_allennlp.apps.commands import options
from csdg_allennlp.apps.commands.paths import InputPath, expand_all
from csdg_allennlp.doc.sentence import Sentence, marked_types
from csdg_allennlp.errors import InputError, require_extra
from csdg_allennlp.formats.format import Record, valid_sentences
from csdg_allennlp.formats.lines import read_lines
from csdg_allennlp.formats.outputs import open_output
from csdg_allennlp.formats.reading import corpus_records
from csdg_allennlp.formats.registry import CORPUS_FORMATS
from csdg_allennlp.formats.soft_targets import format_targets
from csdg_allennlp.jobs.reporting import log, progress


def add_commands(commands: options.Commands) -> None:
    """Declare `finetune` and `teach`."""
    parser = options.command(commands, "finetune", finetune)
    parser.add_argument(
        "train", nargs="+", type=InputPath, metavar="TRAIN", help="words, tags, names or graphs"
    )
    parser.add_argument(
        "--dev", type=InputPath, action="append", help="default: a tenth of each TRAIN"
    )
    options.add_model_path(parser)
    parser.add_argument("-o", dest="out", metavar="BUNDLE", required=True)
    parser.add_argument("--epochs", type=options.positive, help="default: by the size of TRAIN")
    parser.add_argument(
        "--forget", nargs="+", default=[], metavar="TYPE", help="types of names that may be lost"
    )
    parser.add_argument("--format", choices=CORPUS_FORMATS, help="default: by the first lines")
    options.add_encoding(parser)
    options.add_cuda_device(parser)

    parser = options.command(commands, "teach", teach)
    options.add_file_in_and_out(parser)
    parser.add_argument(
        "--model",
        action="append",
        type=InputPath,
        help="a teacher; repeat for several; default: the built-in model",
    )
    parser.add_argument(
        "--graph-model",
        action="append",
        default=[],
        type=InputPath,
        help="a further teacher, of arcs and labels alone",
    )
    parser.add_argument(
        "--input",
        choices=("text", "lines", "corpus"),
        default="text",
        help="running text (the default), a sentence a line, or a corpus whose marks are kept",
    )
    options.add_cuda_device(parser)
    options.add_packages(parser)


def finetune(args: argparse.Namespace) -> None:
    """Adapt a model to your corpora, and print its scores before and after."""
    require_extra("train", "csdg finetune")
    from csdg_allennlp.apps.finetune import run
    from csdg_allennlp.apps.finetune.data import Corpus
    from csdg_allennlp.runtime.bundle import DEFAULT_MODEL

    model = Path(args.model or DEFAULT_MODEL)
    run.check_paths(
        Path(args.out), [model, *map(Path, expand_all([*args.train, *(args.dev or ())]))]
    )
    train = [Corpus.read(path, args.encoding, args.format) for path in expand_all(args.train)]
    dev = [Corpus.read(path, args.encoding, args.format) for path in expand_all(args.dev or ())]
    dev = dev or [corpus.hold_out() for corpus in train]
    out = Path(args.out)
    print(run.finetune(model, train, dev, out, args.epochs, args.cuda_device, args.forget))


def teach(args: argparse.Namespace) -> int:
    """Store the probabilities that one model or several give a text, for a student to learn."""
    from csdg_allennlp.formats.reading import Input
    from csdg_allennlp.pipeline.teachers import teachers

    engines, graph_engines = (
        [load(path, cuda_device=args.cuda_device).engine for path in paths]
        for paths in (args.model or [None], args.graph_model)
    )
    records: Iterable[Record]
    if args.input == "corpus":
        records = list(corpus_records(args.file, args.encoding))
        types = marked_types(record for record in records if isinstance(record, Sentence))
    else:
        lines = (line for line in read_lines(args.file, args.encoding) if line.text.strip())
        records, types = Input(args.input).records(lines), frozenset()
    taught = teachers(engines, types, graph_engines).parse_records(records)
    is_complete = True

    def report(error: InputError) -> None:
        nonlocal is_complete
        is_complete = False
        log(error)

    with open_output(args.out) as stream:
        sentences = valid_sentences(progress(taught, "sentences"), report)
        stream.writelines(map(format_targets, sentences))
    return 0 if is_complete else 1
