"""Options that several commands share."""

import argparse
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from csdg_allennlp.apps.commands.paths import InputPath

if TYPE_CHECKING:
    from csdg_allennlp.loading import Recipe
    from csdg_allennlp.pipeline.parser import Parser

Commands = argparse._SubParsersAction
_EXAMPLES = {
    "parse": "parse news.csv --text-field body --output events -o events.csv",
    "serve": "serve --port 8000 --kb names.tsv",
    "search": "search parsed.jsonl --roles --head 收购 --label Agt",
    "finetune": "finetune drugs.jsonl -o my.csdg",
    "teach": "teach raw.txt --input lines --model best.csdg -o targets.jsonl",
    "score": "score gold.conll parsed.conllu --by label",
    "check": "check corrected.conllu",
    "choose": "choose parsed.jsonl -n 200 -o chosen.conllu",
    "convert": "convert parsed.jsonl --to events -o events.csv",
    "build": "kb build names.tsv animals.txt=animal -o kb.index",
    "annotate": "annotate train.conll --kb kb.index -o train.tagged.conll",
    "draw": "draw --text 老师请我们去北京。 -o graph.svg",
    "plot": "plot out/bist",
    "export": "export out/best/model.tar.gz --dev dev.conll -o best.csdg",
    "experiment": "experiment my.jsonnet --test news=news.test.conll -o runs",
    "init": "init my-parser",
}


def command(commands: Commands, name: str, run: Callable[..., Any]) -> argparse.ArgumentParser:
    """The parser of a new command. The docstring of `run` is its help."""
    parser = commands.add_parser(
        name,
        help=run.__doc__,
        description=run.__doc__,
        epilog=f"example:\n  csdg {_EXAMPLES[name]}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.set_defaults(run=run)
    return parser


def positive(text: str) -> int:
    """An argument as a whole number from 1 up."""
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a positive whole number")
    return int(text)


def add_encoding(parser: argparse.ArgumentParser) -> None:
    """Add `--encoding`."""
    parser.add_argument("--encoding", help="of the input, if not UTF-8, UTF-16, GB18030 or Big5")


def add_file_in_and_out(parser: argparse.ArgumentParser) -> None:
    """Add FILE, `-o` and `--encoding`."""
    parser.add_argument(
        "file",
        nargs="?",
        type=InputPath,
        default="-",
        metavar="FILE",
        help="default: standard input",
    )
    parser.add_argument("-o", dest="out", help="default: standard output")
    add_encoding(parser)


def add_cuda_device(parser: argparse.ArgumentParser) -> None:
    """Add `--cuda-device`."""
    parser.add_argument("--cuda-device", type=int, default=-1, help="run on this GPU")


def add_packages(parser: argparse.ArgumentParser) -> None:
    """Add `--include-package`, which every command that opens a model has."""
    parser.add_argument(
        "--include-package",
        action="append",
        default=[],
        metavar="NAME",
        help="import a package of your own, and accept its components in a model",
    )


def add_model_path(parser: argparse.ArgumentParser) -> None:
    """Add `--model` and `--include-package`."""
    add_packages(parser)
    parser.add_argument(
        "--model", type=InputPath, help="a bundle or a model.tar.gz; default: the built-in model"
    )


def add_model(parser: argparse.ArgumentParser) -> None:
    """Add `--model`, and the options that `recipe` reads with it."""
    add_model_path(parser)
    parser.add_argument(
        "--dictionary", type=InputPath, metavar="FILE", help="words to keep whole, one a line"
    )
    parser.add_argument(
        "--force-dictionary",
        action="store_true",
        help="even where one cuts a word that the model is sure of",
    )
    parser.add_argument(
        "--kb", type=InputPath, help="an index or a list of names to keep whole and type"
    )
    parser.add_argument(
        "--threads", type=positive, help="for a bundle; default: all cores, up to 8"
    )
    add_cuda_device(parser)


def recipe(args: argparse.Namespace) -> "Recipe":
    """What the options of `add_model` say that a parser is to be made from."""
    from csdg_allennlp.loading import Recipe

    lists = args.dictionary or (), args.force_dictionary, args.kb
    return Recipe.of(args.model, *lists, args.threads, args.cuda_device)


def parser(args: argparse.Namespace) -> "Parser":
    """The parser that the options of `add_model` ask for."""
    from csdg_allennlp.pipeline.parser import Parser

    return Parser(recipe(args).engine())
