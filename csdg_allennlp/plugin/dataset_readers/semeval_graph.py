"""The reader of semantic dependency graphs."""

import io
from typing import Any, Optional

from allennlp.common import FromParams
from allennlp.data import DatasetReader, Field, Instance
from allennlp.data.fields import AdjacencyField, SequenceLabelField

from csdg_allennlp.graphs.sentence import Sentence
from csdg_allennlp.knowledge.annotator import Annotator
from csdg_allennlp.knowledge.index import KnowledgeIndex
from csdg_allennlp.plugin.archives import open_archive
from csdg_allennlp.plugin.assets import stored_file
from csdg_allennlp.plugin.dataset_readers.fields import TagsField
from csdg_allennlp.plugin.dataset_readers.sentence_reader import SentenceReader
from csdg_allennlp.plugin.typers import typer_for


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
            archive = io.BytesIO(stored_file("typer.tar.gz", serialization_dir, typer))
            typing = typer_for(*open_archive(archive))
        names = KnowledgeIndex(stored_file("knowledge.index", serialization_dir, index))
        super().__init__(names, typing, mode)


@DatasetReader.register("semeval_graph")
class SemevalGraphReader(SentenceReader):
    """Reads the task's repeated-row format, CoNLL-U with DEPS, and JSON sentences.

    `knowledge` tags the words that column 6 leaves untagged. `adjacency` gives the fields of
    allennlp-models' `graph_parser` instead of ours.
    """

    def __init__(
        self, knowledge: Optional[KnowledgeSource] = None, adjacency: bool = False, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.annotator, self._adjacency = knowledge, adjacency

    def _fields(self, sentence: Sentence) -> dict[str, Field]:
        return {
            name: TagsField([getattr(word, name) for word in sentence.words], name)
            for name in ("pos", "knowledge")
        }

    def gold_arcs(self, sentence: Sentence) -> list[tuple[int, int, str]]:
        return [(word.id, arc.head, arc.label) for word in sentence.words for arc in word.heads]

    def text_to_instance(self, sentence: Sentence, *args: Any, **kwargs: Any) -> Instance:
        instance = super().text_to_instance(sentence, *args, **kwargs)
        if not self._adjacency:
            return instance
        # The stock parser has no root position, so the root word heads itself.
        arcs = self.gold_arcs(sentence)
        labels = {((head or word) - 1, word - 1): label for word, head, label in arcs}
        tokens = instance["tokens"]
        pos = SequenceLabelField([word.pos or "_" for word in sentence.words], tokens, "pos")
        matrix = AdjacencyField(list(labels), tokens, list(labels.values()))
        return Instance({"tokens": tokens, "pos_tags": pos, "arc_tags": matrix})
