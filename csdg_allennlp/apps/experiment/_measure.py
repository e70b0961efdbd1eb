"""Measures one run: `python -m ... FOLDER TESTS_AS_JSON [PACKAGE...]` writes its result."""

import json
import sys
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from csdg_allennlp.decoding.graphs import DECODERS, Decoder
from csdg_allennlp.display.history import epoch_metrics
from csdg_allennlp.doc.sentence import Sentence
from csdg_allennlp.errors import InputError
from csdg_allennlp.formats.outputs import open_output
from csdg_allennlp.packages import including
from csdg_allennlp.pipeline.graph_engine import GraphEngine
from csdg_allennlp.pipeline.parser import Parser
from csdg_allennlp.pipeline.spec import STAGES, Network
from csdg_allennlp.plugin.archives import open_archive
from csdg_allennlp.plugin.engines import engine_for
from csdg_allennlp.scoring.metrics import graph_counts, graph_metrics, total

THRESHOLDS = [step / 20 for step in range(10, 20)]


class RememberedScores:
    """Runs the encoder once for a batch, however often it is decoded."""

    def __init__(self, network: Network) -> None:
        self._network = network
        self._outputs: dict[Any, Mapping[str, np.ndarray]] = {}

    def __call__(self, stage: str, values: Mapping[str, np.ndarray]) -> Mapping[str, np.ndarray]:
        if stage == "score_labels":
            return self._network(stage, values)
        inputs = (values[name] for name in STAGES[stage] if name in values)
        key = (stage, *((array.shape, array.tobytes()) for array in inputs))
        if key not in self._outputs:
            self._outputs[key] = self._network(stage, values)
        return self._outputs[key]


def _pairs(engine: GraphEngine, gold: list[Sentence]) -> list[tuple[Sentence, Sentence]]:
    return list(zip(gold, (document[0] for document in Parser(engine).pipe(gold)), strict=True))


def measure(folder: Path, tests: dict[str, str]) -> dict[str, Any]:
    """A run's counts for each test sentence, its dev LF by threshold, and its epochs' scores."""
    config = json.loads((folder / "config.json").read_bytes())
    device = config["trainer"].get("cuda_device", -1)
    model, reader = open_archive(folder / "training" / "model.tar.gz", device)
    engine = engine_for(model, reader)
    if not isinstance(engine, GraphEngine):
        raise InputError("experiments need pretrained_transformer_last_subword alone")
    counts = {
        domain: [graph_counts(*pair) for pair in _pairs(engine, list(reader.sentences(path)))]
        for domain, path in tests.items()
    }
    # The sweep is for choosing a threshold, so it uses the validation data.
    dev = list(reader.sentences(config["validation_data_path"]))
    stages = engine.steps.model
    stages.network = RememberedScores(stages.network)
    sweep: dict[str, dict[str, float]] = {kind: {} for kind in DECODERS}
    for kind in DECODERS:
        for threshold in THRESHOLDS:
            stages.spec = replace(stages.spec, decoder=Decoder(kind, threshold))
            metrics = graph_metrics(total(graph_counts, _pairs(engine, dev)))
            sweep[kind][f"{threshold:.2f}"] = metrics["LF"]
    epochs = [
        [one["validation_LF"], one["validation_UF"]] for one in epoch_metrics(folder / "training")
    ]
    return {"files": tests, "counts": counts, "sweep": sweep, "epochs": epochs}


if __name__ == "__main__":
    with including(sys.argv[3:]):
        result = measure(Path(sys.argv[1]), json.loads(sys.argv[2]))
    with open_output(Path(sys.argv[1], "result.json")) as stream:
        json.dump(result, stream)
