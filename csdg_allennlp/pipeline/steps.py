"""The pipeline: one ordered list of components, which prediction, validation and teachers share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from csdg_allennlp.doc.sentence import Sentence
from csdg_allennlp.pipeline.batch import Batch, Reading, Settings
from csdg_allennlp.pipeline.components import arcs, events, kept_arcs, names, states, tags, words
from csdg_allennlp.pipeline.spec import Values
from csdg_allennlp.pipeline.stages import Stages, Tokenized

Component = Callable[[Batch], None]

_CLEARING: tuple[Component, ...] = (kept_arcs.note_given_arcs, states.forget_results)
_TO_WORDS: tuple[Component, ...] = (states.encode_pieces, words.find_words)
_FROM_WORD_STATES: tuple[Component, ...] = (
    names.propose_predicted_names,
    tags.tag_pos,
    names.propose_listed_names,  # it reads POS tags, and may correct them
    tags.tag_knowledge,
    tags.tag_others,
    names.propose_other_types,
    states.score_arcs,
    events.find_predicates,
    kept_arcs.favour_kept_arcs,
    arcs.attach_arcs,
    kept_arcs.restore_kept_arcs,
    events.find_understood_roles,
    names.resolve_names,  # last, since the models read knowledge tags without the user's names
)
COMPONENTS = (*_CLEARING, *_TO_WORDS, states.pool_words, *_FROM_WORD_STATES)

# A sentence as each of the models cuts it.
Prepared = Sequence[Tokenized]


@dataclass
class Steps:
    """Runs the components over one model, or over the mean of several."""

    models: list[Stages]
    settings: Settings = field(default_factory=Settings)
    # Further models, with a say in arcs and labels alone.
    graph_models: list[Stages] = field(default_factory=list)

    @property
    def model(self) -> Stages:
        """The first model, which must accept the input."""
        return self.models[0]

    def prepare(self, sentence: Sentence) -> Prepared:
        """Tokenise a sentence for each model."""
        return [model.tokenize(sentence) for model in (*self.models, *self.graph_models)]

    def segment(self, prepared: Sequence[Prepared]) -> None:
        """Fill in the sentences' words alone."""
        _run(_TO_WORDS, self._batch(prepared))

    def analyse(self, prepared: Sequence[Prepared]) -> None:
        """Fill in all that the models predict."""
        _run(COMPONENTS, self._batch(prepared))

    def analyse_words(self, sentences: Sequence[Sentence], values: Values) -> None:
        """As `analyse`, for a model that has given the states of the words some other way."""
        batch = Batch(sentences, [Reading(self.model, (), dict(values))], self.settings)
        _run((*_CLEARING, *_FROM_WORD_STATES), batch)

    def _batch(self, prepared: Sequence[Prepared]) -> Batch:
        readings = [
            Reading(
                model, [one[index] for one in prepared], is_graph_only=index >= len(self.models)
            )
            for index, model in enumerate((*self.models, *self.graph_models))
        ]
        return Batch([one[0].sentence for one in prepared], readings, self.settings)


def _run(components: Sequence[Component], batch: Batch) -> None:
    for component in components:
        component(batch)
