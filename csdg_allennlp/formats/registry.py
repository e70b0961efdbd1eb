"""Every format, by name, suffix or first lines. A new one is a module here that has `FORMATS`."""

import importlib
import pkgutil
from collections.abc import Iterable, Iterator
from pathlib import Path

from csdg_allennlp.formats.format import Format, Source

# These two use the registry, and every other module here may add to it.
_USERS = ("reading", "registry")


def _discovered() -> Iterator[Format]:
    for module in pkgutil.iter_modules([str(Path(__file__).parent)]):
        if module.name not in _USERS:
            yield from getattr(
                importlib.import_module(f"{__package__}.{module.name}"), "FORMATS", ()
            )


_FORMATS = {one.name: one for one in sorted(_discovered(), key=lambda one: one.name)}

# The formats that can serve each purpose, by name.
INPUT_FORMATS = {name: one for name, one in _FORMATS.items() if one.read}
CORPUS_FORMATS = {name: one for name, one in _FORMATS.items() if one.read_marked}
SENTENCE_FORMATS = {name: one for name, one in _FORMATS.items() if one.write_sentence}
TABLE_FORMATS = {name: one for name, one in _FORMATS.items() if one.write_table}


def format_by_suffix(suffix: str, among: Iterable[Format] = _FORMATS.values()) -> Format | None:
    """The format that a suffix such as `.csv` names, in any case."""
    return next((one for one in among if suffix.lower() in one.suffixes), None)


def format_of(source: Source, among: Iterable[Format]) -> Format | None:
    """A table goes by its suffix. Other formats go by their first lines, and then by that."""
    among = list(among)
    named = format_by_suffix(source.suffix, among)
    if named and named.is_table:
        return named
    return next((one for one in among if one.recognises and one.recognises(source)), named)
