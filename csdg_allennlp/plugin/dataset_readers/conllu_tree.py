"""The reader of Universal Dependencies trees."""

from allennlp.data import DatasetReader, Field

from csdg_allennlp.graphs.sentence import Sentence
from csdg_allennlp.plugin.dataset_readers.fields import TagsField
from csdg_allennlp.plugin.dataset_readers.sentence_reader import SentenceReader


@DatasetReader.register("conllu_tree")
class ConlluTreeReader(SentenceReader):
    """Reads HEAD and DEPREL. A sentence's treebank is its `# treebank =` comment, or else the
    name that the data path gives its file."""

    def _fields(self, sentence: Sentence) -> dict[str, Field]:
        return {"treebank": TagsField([sentence.treebank], "treebank")}

    def gold_arcs(self, sentence: Sentence) -> list[tuple[int, int, str]]:
        arcs = ((word.id, word.tree_arc) for word in sentence.words)
        return [(dependent, arc.head, arc.label) for dependent, arc in arcs if arc]
