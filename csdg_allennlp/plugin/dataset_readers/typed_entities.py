"""The reader of `name<TAB>type` files."""

import logging
import os
import zlib
from collections import Counter
from collections.abc import Iterator
from typing import Any

from allennlp.data import DatasetReader, Instance, Token, TokenIndexer
from allennlp.data.fields import MetadataField, TextField

from csdg_allennlp.errors import InputError
from csdg_allennlp.formats.lines import read_lines
from csdg_allennlp.formats.name_lists import Report
from csdg_allennlp.knowledge.index import name_key
from csdg_allennlp.knowledge.sources import typed_names
from csdg_allennlp.plugin.assets import local_path
from csdg_allennlp.plugin.dataset_readers.fields import TagField
from csdg_allennlp.plugin.dataset_readers.indexers import piece_indexer

logger = logging.getLogger(__name__)

TYPES = "types"
# A name's hash picks its part, so that no name is in two.
_PARTS = ("train",) * 7 + ("templates", "dev", "test")


@DatasetReader.register("typed_entities")
class TypedEntitiesReader(DatasetReader):
    """Reads `FILE`, or one part of it: `FILE#train`, `#templates`, `#dev` or `#test`.

    `max_per_type` samples the big classes down.
    """

    def __init__(
        self,
        token_indexers: dict[str, TokenIndexer],
        max_per_type: int | None = None,
        encoding: str | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(
            manual_distributed_sharding=True, manual_multiprocess_sharding=True, **kwargs
        )
        indexer = piece_indexer(token_indexers)
        if indexer is None:
            raise InputError("typed_entities needs a word_pieces indexer")
        self.tokenizer, self._token_indexers = indexer.tokenizer, token_indexers
        self._max_per_type, self._encoding = max_per_type, encoding

    def pairs(self, location: str) -> list[tuple[str, str]]:
        """The distinct (name, type) pairs, in an order that depends on the names alone."""
        path, _, part = location.rpartition("#")
        if part not in _PARTS or not path:
            path, part = location, ""
        report = Report()
        rows = typed_names(read_lines(local_path(path), self._encoding, path), report)
        keyed = ((name_key(name), kind) for name, kind in rows)
        hashed = sorted({(zlib.crc32(name.encode()), name, kind) for name, kind in keyed if name})
        for line in report.lines():
            logger.warning("%s", line)
        pairs = [
            (name, kind) for code, name, kind in hashed if part in ("", _PARTS[code % len(_PARTS)])
        ]
        if not pairs:
            raise InputError("holds no name<TAB>type rows", location)
        return pairs

    def _read(self, file_path: Any) -> Iterator[Instance]:
        paths = [file_path] if isinstance(file_path, str | os.PathLike) else file_path
        counts: Counter[str] = Counter()
        sample = []
        for name, kind in (pair for path in paths for pair in self.pairs(os.fspath(path))):
            counts[kind] += 1
            if self._max_per_type is None or counts[kind] <= self._max_per_type:
                sample.append((name, kind))
        for name, kind in self.shard_iterable(sample):
            yield self.text_to_instance(name, kind)

    def text_to_instance(self, name: str, kind: str) -> Instance:
        fields = {"types": TagField(kind, TYPES), "entities": MetadataField((name, kind))}
        return Instance({"tokens": TextField([Token(name)]), **fields})

    def apply_token_indexers(self, instance: Instance) -> None:
        instance["tokens"].token_indexers = self._token_indexers
