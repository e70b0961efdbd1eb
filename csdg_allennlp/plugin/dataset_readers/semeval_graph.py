"""The reader of semantic dependency graphs."""

import io
from typing import Any, Optional

from allennlp.common import FromParams
from allennlp.data import DatasetReader, Instance
from allennlp.data.fields import AdjacencyField, SequenceLabelField

from csdg_allennlp.doc.sentence import Sentence
from csdg_allennlp.knowledge.annotator import Annotator
from csdg_allennlp.knowledge.index import KnowledgeIndex
from csdg_allennlp.plugin.archives import open_archive
from csdg_allennlp.plugin.assets import stored_file
from csdg_allennlp.plugin.dataset_readers.sentence_reader import SentenceReader
from csdg_allennlp.plugin.heads.base import Head
from csdg_allennlp.plugin.heads.graph import GraphHead
from csdg_allennlp.plugin.typers import typer_for
from csdg_allennlp.runtime.bundle import Bundle, is_archive


class KnowledgeSource(Annotator, FromParams):
    """An annotator whose index and typer go into the archive of the parser that uses it."""

    def __init__(
        self,
        index: str,
        typer: str | None = None,
        mode: str | None = None,
        serialization_dir: str | None = None,
    ) -> None:
        typing = None
        if typer:
            file = io.BytesIO(stored_file("typer.tar.gz", serialization_dir, typer))
            typing = typer_for(*open_archive(file)) if is_archive(file) else Bundle(file).typer()
        names = KnowledgeIndex(stored_file("knowledge.index", serialization_dir, index))
        super().__init__(names, typing, mode)


@DatasetReader.register("semeval_graph")
class SemevalGraphReader(SentenceReader):
    """Reads corpora that mark any of words, tags, names and graphs.

    `knowledge` tags the words that column 6 leaves untagged. `adjacency` gives the fields of
    allennlp-models' `graph_parser` instead of ours.
    """

    def __init__(
        self, knowledge: Optional[KnowledgeSource] = None, adjacency: bool = False, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.annotator, self._adjacency = knowledge, adjacency

    def heads(self) -> list[type[Head]]:
        return [Head.by_name(task) for task in Head.list_available() if task != "tree"]

    def _instance(self, sentence: Sentence, *args: Any) -> Instance:
        if not self._adjacency:
            return super()._instance(sentence, *args)
        # The stock parser has no root position, so the root word heads itself.
        arcs = GraphHead.gold_arcs(sentence.words)
        labels = {((head or word) - 1, word - 1): label for word, head, label in arcs}
        tokens = self.input_fields(sentence)["tokens"]
        pos = SequenceLabelField([word.pos or "_" for word in sentence.words], tokens, "pos")
        matrix = AdjacencyField(list(labels), tokens, list(labels.values()))
        return Instance({"tokens": tokens, "pos_tags": pos, "arc_tags": matrix})
