"""Bad input ends an `allennlp` command with its message, not with a traceback."""

import logging
import sys
from types import TracebackType

from csdg_allennlp.errors import InputError


def hide_input_tracebacks() -> None:
    previous = sys.excepthook

    def show(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        if isinstance(error, InputError):
            print(f"error: {error}", file=sys.stderr)
        else:
            previous(kind, error, trace)

    def shorten(record: logging.LogRecord) -> bool:
        if record.exc_info and isinstance(record.exc_info[1], InputError):
            record.msg, record.args, record.exc_info = "%s", (record.exc_info[1],), None
        return True

    sys.excepthook = show
    # `allennlp train` sets a hook of its own, which logs the error on the root logger.
    logging.getLogger().addFilter(shorten)
