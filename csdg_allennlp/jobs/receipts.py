"""Which output of a folder belongs to which input, and what it was made from."""

import hashlib
import itertools
import json
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from csdg_allennlp.formats.lines import StrPath, open_input
from csdg_allennlp.formats.outputs import open_output

_FOLDER = ".csdg"
_FIELDS = {"source": str, "target": str, "made_from": list, "errors": int, "messages": list}
_LONGEST_NAME_BYTES = 255


def file_digest(path: StrPath) -> str | None:
    """None for what is no plain file."""
    if not os.path.isfile(path):
        return None
    with open_input(path) as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def is_pipe(path: str) -> bool:
    return os.path.exists(path) and not os.path.isfile(path)


@dataclass(frozen=True)
class Receipts:
    """One small file for each input and output format. A damaged one counts as none."""

    folder: Path
    suffix: str

    def _name_of(self, source: str) -> str:
        """Relative where it can be, so that a corpus can move together with its outputs."""
        real = os.path.realpath(source)
        return os.path.relpath(real, self.folder) if Path(real).drive == self.folder.drive else real

    def _path(self, name: str) -> Path:
        key = hashlib.sha256(os.fsencode(name)).hexdigest()[:32]
        return self.folder / _FOLDER / f"{key}.{self.suffix}.receipt"

    def path_of(self, source: str) -> Path:
        return self._path(self._name_of(source))

    def read(self, source: str) -> dict[str, Any]:
        return _read(self.path_of(source))

    def write(self, source: str, target: Path, receipt: dict[str, Any]) -> None:
        """A pipe's name says nothing of its content, so its receipt goes by its output."""
        relative = target.relative_to(self.folder).as_posix()
        name = f"pipe to {relative}" if is_pipe(source) else self._name_of(source)
        with open_output(self._path(name)) as stream:
            json.dump(receipt | {"source": name, "target": relative}, stream)

    def plan(self, sources: Sequence[str]) -> dict[str, Path]:
        """An input keeps the output that it had. A new one takes no other input's, nor an input.

        Outputs of earlier runs are left out of the inputs.
        """
        found = map(_read, (self.folder / _FOLDER).glob("*.receipt"))
        earlier = [(one["source"], self.folder / one["target"]) for one in found if one]
        taken = {target for _, target in earlier}
        owned = {
            name: target for name, target in earlier if target.name.endswith(f".{self.suffix}")
        }
        names = {self._name_of(one): one for one in sources if Path(one).resolve() not in taken}
        taken.update(Path(source).resolve() for source in sources)
        folders = [Path(source).parent.parts for source in names.values() if not is_pipe(source)]
        shared = len(os.path.commonprefix(folders))  # noqa: RUF071 (of parts, not of characters)
        targets = {}
        for name, source in names.items():
            free = (path for path in self._candidates(source, shared) if path not in taken)
            targets[source] = owned.get(name) or next(free)
            taken.add(targets[source])
        return targets

    def _candidates(self, source: str, shared: int) -> Iterator[Path]:
        """Below the inputs' common folder, then with more of its path, then with a number."""
        *folders, name = Path(source).parts
        if not is_pipe(source):
            for first in range(max(shared, 1), 0, -1):
                yield self.folder.joinpath(*folders[first:], self._file_name(name))
        for number in itertools.count(1):
            yield self.folder / self._file_name(name, f".{number}")

    def _file_name(self, name: str, number: str = "") -> str:
        ending = f"{number}.{self.suffix}"
        while len(os.fsencode(name + ending)) > _LONGEST_NAME_BYTES:
            name = name[:-1]
        return name + ending


def _read(path: Path) -> dict[str, Any]:
    try:
        receipt = json.loads(path.read_bytes())
        is_whole = all(isinstance(receipt[key], kind) for key, kind in _FIELDS.items())
    except (OSError, ValueError, LookupError, TypeError):
        return {}
    target = Path(receipt["target"]) if is_whole else None
    return receipt if target and not target.anchor and ".." not in target.parts else {}
