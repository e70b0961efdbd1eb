"""Settings of the whole process, which merely importing the plugin leaves alone."""

import logging
import os
import sys
from types import TracebackType

from csdg_allennlp.errors import InputError
from csdg_allennlp.pipeline.cores import usable_cores


def is_allennlp_command() -> bool:
    """Whether this process is `allennlp`, `python -m allennlp`, or a worker of either."""
    spec = getattr(sys.modules["__main__"], "__spec__", None)
    return "allennlp.__main__" in {*sys.modules, spec and spec.name}


def keep_within_quota() -> None:
    """Torch counts the host's cores, also in a container that may use fewer."""
    import torch

    if torch.get_num_threads() > usable_cores():
        torch.set_num_threads(usable_cores())


def prepare_command() -> None:
    """Set up the process of an `allennlp` command: its threads, its messages and its caches."""
    keep_within_quota()
    _hide_input_tracebacks()
    if sys.argv[1:2] == ["train"]:
        # oneDNN keeps 1,024 kernels, and each new batch shape makes dozens: a gigabyte in
        # training. It reads these limits at its first product.
        for name in "ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY":
            os.environ.setdefault(name, "64")


def _hide_input_tracebacks() -> None:
    previous = sys.excepthook

    def show(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        if message := _message(error):
            print(f"error: {message}", file=sys.stderr)
        else:
            previous(kind, error, trace)

    def shorten(record: logging.LogRecord) -> bool:
        if record.exc_info and (message := _message(record.exc_info[1])):
            record.msg, record.args, record.exc_info = "error: %s", (message,), None
        return True

    sys.excepthook = show
    # `allennlp train` sets a hook of its own, which logs the error on the root logger.
    logging.getLogger().addFilter(shorten)


def _message(error: BaseException | None) -> str | None:
    if isinstance(error, UnicodeDecodeError) and sys.argv[1:2] == ["predict"]:
        # AllenNLP opens this file itself, and does not say where it had got to.
        return (
            f"the input has bytes that are not {error.encoding}, so the output is incomplete;"
            " `csdg parse --model` reads other encodings, and goes on after a bad line"
        )
    return str(error) if isinstance(error, InputError) else None
