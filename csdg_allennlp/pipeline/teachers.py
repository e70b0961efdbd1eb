"""A parser that fills in the layers which sentences lack, and stores its probabilities."""

from collections.abc import Sequence
from dataclasses import replace

from csdg_allennlp.errors import InputError
from csdg_allennlp.pipeline.batch import Settings
from csdg_allennlp.pipeline.graph_engine import GraphEngine
from csdg_allennlp.pipeline.parser import Engine, Parser
from csdg_allennlp.pipeline.steps import Steps


def teachers(
    engines: Sequence[Engine],
    marked_types: frozenset[str] = frozenset(),
    graph_engines: Sequence[Engine] = (),
) -> Parser:
    """A parser that averages, for each task, the engines' models that know it.

    A sentence's own names are taken to be complete for `marked_types` alone. The `graph_engines`
    have a say in arcs and labels, and in nothing else.
    """
    first = engines[0]
    are_usable = all(isinstance(engine, GraphEngine) for engine in (*engines, *graph_engines))
    if not are_usable or not isinstance(first, GraphEngine):
        raise InputError("a teacher is a csdg_parser over pretrained_transformer_last_subword")
    steps = Steps(
        [engine.steps.model for engine in engines],
        Settings(is_teaching=True, marked_types=marked_types),
        [engine.steps.model for engine in graph_engines],
    )
    return Parser(replace(first, steps=steps))
