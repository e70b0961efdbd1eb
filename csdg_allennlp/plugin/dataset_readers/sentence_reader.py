"""What the graph reader and the tree reader share."""

import logging
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from allennlp.data import DatasetReader, Field, Instance, TokenIndexer
from allennlp.data.fields import TextField

from csdg_allennlp.doc.sentence import Sentence, Word, marked_types
from csdg_allennlp.errors import InputError
from csdg_allennlp.formats.format import Record, attempt, valid_sentences
from csdg_allennlp.formats.reading import corpus_records
from csdg_allennlp.knowledge.annotator import Annotator
from csdg_allennlp.plugin.assets import local_path
from csdg_allennlp.plugin.dataset_readers.corpus import CorpusFile, corpus_files
from csdg_allennlp.plugin.dataset_readers.fields import JsonField, TargetsField
from csdg_allennlp.plugin.dataset_readers.indexers import (
    CountedWordIndexer,
    WordToken,
    piece_indexer,
)
from csdg_allennlp.plugin.heads.base import Example, Head
from csdg_allennlp.text.batching import chunks
from csdg_allennlp.text.segmentation import unit_spans

logger = logging.getLogger(__name__)

_ANNOTATED_AT_ONCE = 2000


class SentenceReader(DatasetReader):
    """Streams the files of a data path, in any corpus format.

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
        self.tokenizer = indexer.tokenizer if (indexer := piece_indexer(token_indexers)) else None
        self._encoding, self._skip_invalid = encoding, skip_invalid
        self._types: dict[str, frozenset[str]] = {}

    def heads(self) -> list[type[Head]]:
        """The kinds of head that it makes targets for."""
        raise NotImplementedError

    def _read(self, file_path: Any) -> Iterator[Instance]:
        found: Iterable[tuple[CorpusFile, Sentence]] = (
            (file, one) for file in corpus_files(file_path) for one in self._file_sentences(file)
        )
        counts: Counter[str] = Counter()
        if any(isinstance(one, CountedWordIndexer) for one in self.token_indexers.values()):
            found = list(found)
            counts.update(word.form.lower() for _, sentence in found for word in sentence.words)
        for chunk in chunks(self.shard_iterable(found), _ANNOTATED_AT_ONCE):
            tagged = self._annotated([sentence for _, sentence in chunk])
            for (file, sentence), own in zip(chunk, tagged, strict=True):
                types = self._entity_types(sentence, file)
                yield self._instance(sentence, Example(own, types), file, counts)

    def sentences(self, paths: Any) -> Iterator[Sentence]:
        """The sentences of a data path, without making instances of them."""
        return (one for file in corpus_files(paths) for one in self._file_sentences(file))

    def _records(self, file: CorpusFile) -> Iterator[Record]:
        return corpus_records(local_path(file.path), self._encoding, file.format, file.path)

    def _file_sentences(self, file: CorpusFile) -> Iterator[Sentence]:
        is_empty = True
        checked = (attempt(self._checked, record) for record in self._records(file))
        for sentence in valid_sentences(checked, self._reject):
            sentence.treebank = sentence.treebank or file.treebank
            is_empty = False
            yield sentence
        if is_empty:
            raise InputError("the file holds no sentences", file.path)

    def _checked(self, record: Record) -> Record:
        if isinstance(record, Sentence) and self.tokenizer:
            self.tokenizer(_forms(record), record.source)  # refuses too many pieces
        return record

    def _entity_types(self, sentence: Sentence, file: CorpusFile) -> frozenset[str]:
        """The types of which the sentence marks every name: its teacher's, or else its file's."""
        if sentence.names is None:
            return frozenset()
        if taught := (sentence.soft or {}).get("name_types"):
            return frozenset(kind for kind, _ in taught)
        if file.path not in self._types:
            if not os.path.isfile(local_path(file.path)):
                raise InputError(
                    "a corpus of names is read twice, so it cannot be a pipe", file.path
                )
            sentences = valid_sentences(self._records(file), lambda error: None)
            self._types[file.path] = marked_types(sentences)
        return self._types[file.path]

    def _reject(self, error: InputError) -> None:
        if not self._skip_invalid:
            raise InputError(f"{error} (the reader's skip_invalid leaves such sentences out)")
        logger.warning("skipped %s", error)

    def _annotated(self, sentences: list[Sentence]) -> list[Sentence]:
        """The sentences with knowledge tags. They are copies: prediction annotates afresh."""
        if self.annotator:
            sentences = [sentence.copy() for sentence in sentences]
            self.annotator.fill(sentences)
        return sentences

    def text_to_instance(self, sentence: Sentence) -> Instance:
        example = Example(self._annotated([sentence])[0], marked_types([sentence]))
        instance = self._instance(sentence, example, CorpusFile(), {})
        self.apply_token_indexers(instance)
        return instance

    def _instance(
        self, sentence: Sentence, example: Example, file: CorpusFile, counts: Mapping[str, int]
    ) -> Instance:
        conventions = {head: file.convention_of(head.task) for head in self.heads()}
        targets = TargetsField(replace(example, tokenizer=self.tokenizer), conventions)
        sentence.soft = example.sentence.soft = None  # the targets hold it in less memory
        gold = {"examples": JsonField(example), "targets": targets}
        return Instance(self.input_fields(sentence, counts) | gold)

    def input_fields(
        self, sentence: Sentence, counts: Mapping[str, int] | None = None
    ) -> dict[str, Field]:
        """Text without words has its units for tokens."""
        words = sentence.words or [Word(0, form) for form in _forms(sentence)]
        tokens = TextField([_token(word, counts or {}) for word in words])
        return {"tokens": tokens, "sentences": JsonField(sentence)}

    def apply_token_indexers(self, instance: Instance) -> None:
        """Give the instance what is too large to travel between workers with it."""
        instance["tokens"].token_indexers = self.token_indexers
        if "examples" in instance:
            example = instance["examples"].metadata
            example.tokenizer, example.annotator = self.tokenizer, self.annotator


def _forms(sentence: Sentence) -> list[str]:
    text = sentence.text
    return [word.form for word in sentence.words] or [text[a:b] for a, b in unit_spans(text)]


def _token(word: Word, counts: Mapping[str, int]) -> WordToken:
    pos = word.pos or "_"
    token = WordToken(word.form, lemma_=word.lemma or word.form, pos_=pos, tag_=word.xpos or pos)
    token.feats, token.count = word.feats, counts.get(word.form.lower(), 0)
    return token
