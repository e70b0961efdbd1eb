"""The `csdg` command."""

import argparse
import os
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from csdg_allennlp import __version__
from csdg_allennlp.apps.commands import (
    adapt,
    corpus,
    knowledge,
    models,
    parse,
    pictures,
    score,
    search,
)
from csdg_allennlp.apps.commands.paths import protect_inputs
from csdg_allennlp.errors import InputError, MissingExtra
from csdg_allennlp.formats.outputs import remove_partials
from csdg_allennlp.packages import including


def command_parser() -> argparse.ArgumentParser:
    """The parser of the arguments of every command."""
    parser = argparse.ArgumentParser("csdg", description="Chinese semantic dependency graphs.")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for module in (parse, search, adapt, score, corpus, knowledge, pictures, models):
        module.add_commands(commands)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command with these arguments, or the process's own, and return its exit status."""
    args = command_parser().parse_args(arguments)
    try:
        with _clean_termination(), including(getattr(args, "include_package", ())):
            protect_inputs(args)
            if out := getattr(args, "out", None):
                remove_partials([Path(out).resolve()])
            return args.run(args) or 0
    except BrokenPipeError:
        # The reader has gone, as `head` does. Python would complain when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (InputError, MissingExtra, OSError) as error:
        print(f"csdg: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130


@contextmanager
def _clean_termination() -> Iterator[None]:
    """SIGTERM unwinds the stack, so that unfinished files and child processes go."""
    if threading.current_thread() is not threading.main_thread():
        yield  # only that thread may handle signals
        return
    previous = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, previous)
