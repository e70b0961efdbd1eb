"""The graphs of bundle format 1, as today's stages. Their inputs and outputs go by position."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from csdg_allennlp.pipeline.spec import MISSING, ModelSpec, Network

_SIGNATURES = {
    "encode": (("piece_ids", "piece_mask"), ("states", "words")),
    "embed": (("piece_ids", "piece_mask"), ("vectors",)),
    "score_arcs": (
        ("states", "offsets", "pos_ids", "knowledge_ids"),
        ("arcs", "pos", "knowledge", "as_dependent", "as_head"),
    ),
    "score_labels": (("dependents", "heads"), ("labels",)),
}


@dataclass
class Format1Network:
    """Answers today's stages from the graphs of format 1."""

    graphs: Network
    spec: ModelSpec

    def __call__(self, stage: str, values: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
        if stage == "tag":
            return self._tag(values)
        if stage == "score_arcs":
            missing = np.full(values["offsets"].shape[:2], MISSING)
            values = {"pos_ids": missing, "knowledge_ids": missing, **values}
        inputs, outputs = _SIGNATURES[stage]
        feed = {f"input_{position}": values[name] for position, name in enumerate(inputs)}
        return dict(zip(outputs, self.graphs(stage, feed).values(), strict=True))

    def _tag(self, values: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
        """The taggers lie inside `score_arcs`, which returns the ids that it fills in."""
        features = [one for one in self.spec.features.values() if one.predicted]
        ids = self("score_arcs", values) if features else {}
        return {one.name: np.eye(len(one.tags), dtype=np.int8)[ids[one.name]] for one in features}
