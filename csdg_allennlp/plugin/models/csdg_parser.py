"""The semantic dependency graph parser."""

from typing import Any, Optional

from allennlp.common import Lazy, Params
from allennlp.common.checks import ConfigurationError
from allennlp.data import Vocabulary
from allennlp.models import Model
from allennlp.modules import Seq2SeqEncoder, TextFieldEmbedder
from torch import nn

from csdg_allennlp.decoding.graphs import Decoder
from csdg_allennlp.doc.sentence import Sentence
from csdg_allennlp.errors import InputError
from csdg_allennlp.pipeline.spec import ModelSpec, TagSet
from csdg_allennlp.plugin.heads.base import DISPUTED_RULES, TASKS, Example, Head, in_convention
from csdg_allennlp.plugin.heads.entities import EntitiesHead
from csdg_allennlp.plugin.heads.graph import ArcLoss, GraphHead, PairsAndHeads
from csdg_allennlp.plugin.heads.tags import TagsHead
from csdg_allennlp.plugin.models.parser import ParserModel
from csdg_allennlp.plugin.modules.rooted_encoder import RootedEncoder
from csdg_allennlp.plugin.modules.scorers import ArcScorer, LabelScorer
from csdg_allennlp.plugin.modules.tag_feature import TagFeature
from csdg_allennlp.plugin.network import ParserNetwork, lone_transformer
from csdg_allennlp.plugin.training.warm_start import WarmStart
from csdg_allennlp.scoring import metrics as scoring

# These heads read the words once they are encoded, so they are built last.
_AFTER_THE_ENCODER: tuple[str, ...] = ("events", "roles")


@Model.register("csdg_parser")
class CsdgParser(ParserModel):
    """A graph parser, with heads for what else its data marks. See docs/training.md for options."""

    default_predictor = "csdg_parser"
    arc_task = "graph"

    def __init__(
        self,
        vocab: Vocabulary,
        text_field_embedder: TextFieldEmbedder,
        encoder: Lazy[Seq2SeqEncoder],
        arc_scorer: Lazy[ArcScorer],
        label_scorer: Lazy[LabelScorer],
        projection_dim: int = 0,
        pos_dim: int = 0,
        knowledge_dim: int = 0,
        tagger_dim: int = 0,
        heads: Optional[dict[str, dict[str, Any]]] = None,
        dropout: float = 0.0,
        edge_loss_weight: float = 1.0,
        head_loss_weight: float = 0.0,
        arc_loss: Optional[ArcLoss] = None,
        label_smoothing: float = 0.0,
        decoder: str = "dag",
        threshold: float = 0.5,
        initializer: Optional[WarmStart] = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(vocab, **kwargs)
        if initializer:
            initializer.extend(vocab)
        width, subwords = (
            text_field_embedder.get_output_dim(),
            lone_transformer(text_field_embedder),
        )
        dims = {name: dim for name, dim in (("pos", pos_dim), ("knowledge", knowledge_dim)) if dim}
        tasks = ("words", *dims, "entities", "events", "roles") if tagger_dim else ()
        options: dict[str, dict[str, Any]] = {task: {} for task in tasks} | (heads or {})
        graph_weight = options.pop("graph", {}).get("weight", 1.0)
        late = {task: options.pop(task) for task in _AFTER_THE_ENCODER if task in options}
        if options and subwords is None:
            raise ConfigurationError("tagger_dim needs pretrained_transformer_last_subword alone")
        hidden_dim = tagger_dim or 256
        built = self._heads(options, input_dim=width, hidden_dim=hidden_dim)
        tag_sets = {
            name: TagSet(name, head.tags, predicted=True)
            for name, head in built.items()
            if isinstance(head, TagsHead) and head.reads == "word_states" and not head.convention
        }
        projection = rooted = None
        features = {}
        if graph_weight and (conventions := self._conventions(GraphHead)):
            projection = nn.Linear(width, projection_dim) if projection_dim else None
            # A model that tags for itself goes without a feature that its data does not have.
            dims = {name: dim for name, dim in dims.items() if name in tag_sets or not tagger_dim}
            for name, dim in dims.items():
                tag_set = tag_sets.setdefault(name, TagSet(name, self.tags(name), predicted=False))
                features[name] = TagFeature(len(tag_set.tags), dim)
            rooted = RootedEncoder(encoder, (projection_dim or width) + sum(dims.values()), dropout)
            for convention in conventions:
                built[in_convention(convention, "graph")] = GraphHead(
                    arc_loss or PairsAndHeads(edge_loss_weight, head_loss_weight),
                    label_smoothing,
                    vocab=vocab,
                    input_dim=rooted.output_dim,
                    arc_scorer=arc_scorer,
                    label_scorer=label_scorer,
                    convention=convention,
                    weight=graph_weight,
                )
            if "events" in late:
                late["events"] = late["events"] | {"word_dim": width}
            built |= self._heads(late, input_dim=rooted.output_dim, hidden_dim=hidden_dim)
        if "roles" in built and "events" not in built:
            raise ConfigurationError("the roles head needs the events head")
        if not built:
            raise InputError("the training data needs root arcs and other arcs, with labels")
        network = ParserNetwork(text_field_embedder, built, rooted, projection, features)
        graph, entities = network.arc_head, built.get("entities")
        spec = ModelSpec(
            graph.labels if graph else [],
            graph.root_label if graph else "",
            Decoder(decoder, threshold),
            tag_sets,
            segments=bool(network.main_heads("states")),
            window=subwords.window if subwords else 0,
            entity_tags=entities.tags if isinstance(entities, EntitiesHead) else [],
            finds_events="events" in built,
            disputed_rules=sorted(self.tags(DISPUTED_RULES)),
        )
        self._adopt(network, spec)
        if initializer:
            initializer(self)

    def _conventions(self, kind: type[Head]) -> list[str]:
        """The conventions that the training data teaches this task in, the main one first."""
        keys = (key.rpartition("-") for key in self.tags(TASKS))
        others = sorted(name for name, _, task in keys if name and task == kind.task)
        taught = [one for one in ("", *others) if kind.is_taught(self.vocab, one)]
        if taught and taught[0]:
            cause = f"every corpus that marks {kind.task} has a convention"
            raise InputError(f"{cause}; leave it off the one that prediction is to follow")
        return taught

    def _heads(self, options: dict[str, dict[str, Any]], **sizes: int) -> dict[str, Head]:
        heads = {}
        for task, own in options.items():
            for convention in self._conventions(Head.by_name(task)) if own.get("weight", 1) else ():
                params = Params(sizes | own | {"type": task, "convention": convention})
                heads[in_convention(convention, task)] = Head.from_params(params, vocab=self.vocab)
        return heads

    def _count(self, gold: Example, given: Sentence, raw: Sentence) -> scoring.Counts:
        from_raw = raw if self.spec.segments else None
        return scoring.layer_counts(gold.sentence, given, from_raw, gold.entity_types)

    def _metrics(self, counts: scoring.Counts) -> dict[str, float]:
        return scoring.layer_metrics(counts)
