"""The reader of Universal Dependencies trees."""

from collections.abc import Mapping

from allennlp.data import DatasetReader, Field

from csdg_allennlp.doc.sentence import Sentence
from csdg_allennlp.plugin.dataset_readers.fields import TagField
from csdg_allennlp.plugin.dataset_readers.sentence_reader import SentenceReader
from csdg_allennlp.plugin.heads.base import Head
from csdg_allennlp.plugin.heads.tree import TreeHead


@DatasetReader.register("conllu_tree")
class ConlluTreeReader(SentenceReader):
    """Reads HEAD and DEPREL. A sentence's treebank is its `# treebank =` comment, or else the
    name that the data path gives its file."""

    def heads(self) -> list[type[Head]]:
        return [TreeHead]

    def input_fields(
        self, sentence: Sentence, counts: Mapping[str, int] | None = None
    ) -> dict[str, Field]:
        treebank = TagField(sentence.treebank, "treebank")
        return super().input_fields(sentence, counts) | {"treebank": treebank}
