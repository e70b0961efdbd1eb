"""Which file of an output folder belongs to which input."""

import itertools
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from csdg_allennlp.jobs.receipts import Receipt, Receipts

_FIELDS = {"source": str, "target": str, "made_from": list, "errors": int, "messages": list}
_LONGEST_NAME_BYTES = 255


def is_pipe(path: str) -> bool:
    """Whether it exists, but is no plain file."""
    return os.path.exists(path) and not os.path.isfile(path)


def is_whole(receipt: Receipt) -> bool:
    """Whether a file's receipt has all its fields, and names an output inside the folder."""
    if not all(isinstance(receipt.get(key), kind) for key, kind in _FIELDS.items()):
        return False
    target = Path(receipt["target"])
    return not target.anchor and ".." not in target.parts


@dataclass(frozen=True)
class OutputFolder:
    """A folder with an output for each input. Its receipts say which is whose."""

    folder: Path
    suffix: str

    @property
    def receipts(self) -> Receipts:
        """The receipts of its files, which lie in a hidden folder."""
        return Receipts(self.folder / ".csdg", self.suffix)

    def name_of(self, source: str) -> str:
        """An input's name in receipts: relative, so that a corpus can move with its outputs."""
        real = os.path.realpath(source)
        return os.path.relpath(real, self.folder) if Path(real).drive == self.folder.drive else real

    def plan(self, sources: Sequence[str]) -> dict[str, Path]:
        """The output of each input. Outputs of earlier runs are left out of the inputs.

        An input keeps the output that it had. A new one takes no other input's, nor an input.
        """
        found = filter(is_whole, self.receipts.of_every_kind())
        earlier = [(one["source"], self.folder / one["target"]) for one in found]
        taken = {target for _, target in earlier}
        owned = {
            name: target for name, target in earlier if target.name.endswith(f".{self.suffix}")
        }
        names = {self.name_of(one): one for one in sources if Path(one).resolve() not in taken}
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
        """Paths to try: below the inputs' folder, then with more of its path, then numbered."""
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
