"""What the graph reader and the tree reader share."""

import logging
import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from allennlp.data import DatasetReader, Field, Instance, TokenIndexer
from allennlp.data.fields import TextField

from csdg_allennlp.errors import InputError
from csdg_allennlp.graphs.readers import read_sentences
from csdg_allennlp.graphs.sentence import Sentence, Word
from csdg_allennlp.knowledge.annotator import Annotator
from csdg_allennlp.plugin.assets import local_path
from csdg_allennlp.plugin.dataset_readers.fields import ArcsField, SentenceField
from csdg_allennlp.plugin.dataset_readers.indexers import WordToken, piece_indexer

logger = logging.getLogger(__name__)


class SentenceReader(DatasetReader):
    """Reads a file, a URL, a list of them, or a mapping from treebank names to them.

    `skip_invalid` logs and leaves out malformed sentences, which otherwise stop the run.
    """

    annotator: Annotator | None = None

    def __init__(
        self,
        token_indexers: dict[str, TokenIndexer],
        encoding: str | None = None,
        skip_invalid: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(
            manual_distributed_sharding=True, manual_multiprocess_sharding=True, **kwargs
        )
        self.token_indexers = token_indexers
        self._encoding, self._skip_invalid = encoding, skip_invalid

    def _read(self, file_path: Any) -> Iterator[Instance]:
        sentences = list(self.sentences(file_path))
        counts = Counter(word.form.lower() for sentence in sentences for word in sentence.words)
        own = list(self.shard_iterable(sentences))
        self.annotate(own)
        for sentence in own:
            yield self.text_to_instance(sentence, counts=counts)

    def sentences(self, paths: Any, treebank: str | None = None) -> Iterator[Sentence]:
        if isinstance(paths, str | os.PathLike):
            yield from self._file_sentences(os.fspath(paths), treebank)
        elif isinstance(paths, Sequence):
            for path in paths:
                yield from self.sentences(path, treebank)
        else:
            for name, path in paths.items():
                yield from self.sentences(path, name)

    def _file_sentences(self, path: str, treebank: str | None) -> Iterator[Sentence]:
        indexer = piece_indexer(self.token_indexers)
        is_empty = True
        for sentence in read_sentences(local_path(path), self._encoding, path, self._reject):
            try:
                sentence.check_length()
                if indexer:
                    indexer.tokenizer((word.form for word in sentence.words), sentence.source)
            except InputError as error:
                self._reject(error)
                continue
            if sentence.words:
                sentence.treebank = sentence.treebank or treebank
                is_empty = False
                yield sentence
        if is_empty:
            raise InputError("the file holds no sentences", path)

    def _reject(self, error: InputError) -> None:
        if not self._skip_invalid:
            raise InputError(f"{error} (the reader's skip_invalid leaves such sentences out)")
        logger.warning("skipped %s", error)

    def annotate(self, sentences: Sequence[Sentence]) -> None:
        if self.annotator:
            self.annotator.fill(sentences)

    def text_to_instance(
        self, sentence: Sentence, gold: bool = True, counts: Mapping[str, int] | None = None
    ) -> Instance:
        tokens = TextField([_token(word, counts or {}) for word in sentence.words])
        fields = {"tokens": tokens, "sentences": SentenceField(sentence), **self._fields(sentence)}
        if gold:
            fields["arcs"] = ArcsField(self.gold_arcs(sentence))
        return Instance(fields)

    def apply_token_indexers(self, instance: Instance) -> None:
        instance["tokens"].token_indexers = self.token_indexers

    def _fields(self, sentence: Sentence) -> dict[str, Field]:
        raise NotImplementedError

    def gold_arcs(self, sentence: Sentence) -> list[tuple[int, int, str]]:
        raise NotImplementedError


def _token(word: Word, counts: Mapping[str, int]) -> WordToken:
    pos = word.pos or "_"
    token = WordToken(word.form, lemma_=word.lemma or word.form, pos_=pos, tag_=word.xpos or pos)
    token.feats, token.count = word.feats, counts.get(word.form.lower(), 0)
    return token
