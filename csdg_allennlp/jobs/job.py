"""What a run of `csdg parse` does to each file."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from csdg_allennlp import __version__
from csdg_allennlp.formats.format import Record
from csdg_allennlp.formats.reading import Input
from csdg_allennlp.jobs.receipts import file_digest
from csdg_allennlp.jobs.writing import Output, Piece
from csdg_allennlp.loading import Recipe
from csdg_allennlp.runtime.bundle import DEFAULT_MODEL


@dataclass(frozen=True)
class Job:
    """How to read, parse and write. It travels to a cluster's workers."""

    input: Input
    recipe: Recipe
    output: Output

    @cached_property
    def digest(self) -> str:
        """A hash of all that the output depends on, but for the input itself."""
        recipe, kb = self.recipe, self.recipe.kb
        names = hashlib.sha256(kb).hexdigest() if isinstance(kb, bytes) else kb and file_digest(kb)
        files = file_digest(recipe.path or DEFAULT_MODEL), names
        words = recipe.dictionary.digest
        settings = [
            __version__,
            repr(self.input),
            repr(self.output),
            files,
            words,
            recipe.keeps_arcs,
        ]
        return hashlib.sha256(json.dumps(settings).encode()).hexdigest()

    def pieces(self, records: Iterable[Record], first: int = 1) -> Iterator[Piece]:
        """Parse the records, and yield the output of each. They are numbered from `first`."""
        return self.output.pieces(self.recipe.shared_parser().parse_records(records), first)
