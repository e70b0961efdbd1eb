"""The graph-based BIST tree parser (Kiperwasser and Goldberg, 2016)."""

from typing import Any, Optional

from allennlp.common import Lazy
from allennlp.data import Vocabulary
from allennlp.models import Model
from allennlp.modules import Seq2SeqEncoder, TextFieldEmbedder

from csdg_allennlp.decoding.graphs import TreeDecoder
from csdg_allennlp.doc.sentence import Sentence
from csdg_allennlp.pipeline.spec import FIRST_TAG, ModelSpec, TagSet
from csdg_allennlp.plugin.heads.base import Example
from csdg_allennlp.plugin.heads.tree import TreeHead
from csdg_allennlp.plugin.models.parser import ParserModel
from csdg_allennlp.plugin.modules.embeddings import DroppableEmbedding
from csdg_allennlp.plugin.modules.rooted_encoder import RootedEncoder
from csdg_allennlp.plugin.modules.scorers import ArcScorer, LabelScorer
from csdg_allennlp.plugin.network import ParserNetwork
from csdg_allennlp.plugin.training.warm_start import WarmStart
from csdg_allennlp.scoring.metrics import Counts, tree_counts, tree_metrics

# So that text of no named treebank has a trained vector too.
_TREEBANK_DROPOUT = 0.2


@Model.register("bist_parser")
class BistParser(ParserModel):
    """A dependency tree parser. Its options are listed in docs/trees.md."""

    default_predictor = "bist_parser"
    arc_task = "tree"

    def __init__(
        self,
        vocab: Vocabulary,
        text_field_embedder: TextFieldEmbedder,
        encoder: Lazy[Seq2SeqEncoder],
        arc_scorer: Lazy[ArcScorer],
        label_scorer: Lazy[LabelScorer],
        treebank_dim: int = 0,
        dropout: float = 0.0,
        projective: bool = True,
        initializer: Optional[WarmStart] = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(vocab, **kwargs)
        if initializer:
            initializer.extend(vocab)
        treebank = None
        if treebank_dim:
            treebank = DroppableEmbedding(
                _TREEBANK_DROPOUT,
                vocab=vocab,
                vocab_namespace="treebank",
                embedding_dim=treebank_dim,
            )
        rooted = RootedEncoder(
            encoder, text_field_embedder.get_output_dim() + treebank_dim, dropout
        )
        head = TreeHead(
            projective,
            vocab=vocab,
            input_dim=rooted.output_dim,
            arc_scorer=arc_scorer,
            label_scorer=label_scorer,
        )
        network = ParserNetwork(text_field_embedder, {"tree": head}, rooted, treebank=treebank)
        # Indexers read the tags, so the spec names them only to have the input checked.
        tags = self.tags("pos")
        needs_pos = tags[FIRST_TAG:] and "_" not in tags
        spec = ModelSpec(
            head.labels,
            head.root_label,
            TreeDecoder(projective),
            {"pos": TagSet("pos", tags, predicted=False, reads_xpos=False)} if needs_pos else {},
            window=network.subwords.window if network.subwords else 0,
        )
        self._adopt(network, spec)
        if initializer:
            initializer(self)

    def _count(self, gold: Example, given: Sentence, raw: Sentence) -> Counts:
        return tree_counts(gold.sentence, given) if gold.sentence.has_arcs else Counts()

    def _metrics(self, counts: Counts) -> dict[str, float]:
        return tree_metrics(counts) if counts["words"] else {}
