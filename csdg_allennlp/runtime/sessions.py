"""Stages on ONNX Runtime."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import onnxruntime

# The package turns telemetry off before this import. This is for a program that came first.
onnxruntime.disable_telemetry_events()

# After an input of more bytes, the memory that it took is given back.
_LARGE_INPUT = 1 << 20
_GIVE_BACK = onnxruntime.RunOptions()
_GIVE_BACK.add_run_config_entry("memory.enable_memory_arena_shrinkage", "cpu:0")


class OnnxNetwork:
    """Runs each stage's graph on one thread. The engine runs several batches at once."""

    def __init__(self, graphs: Mapping[str, bytes]) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False  # it would keep a plan for every input shape
        options.log_severity_level = 3
        self._stages: dict[str, Any] = {}
        for stage, graph in graphs.items():
            session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
            sides = session.get_inputs(), session.get_outputs()
            self._stages[stage] = session, *([one.name for one in side] for side in sides)

    def __call__(self, stage: str, values: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
        session, inputs, outputs = self._stages[stage]
        feed = {name: values[name] for name in inputs}
        is_large = any(array.nbytes > _LARGE_INPUT for array in feed.values())
        results = session.run(outputs, feed, _GIVE_BACK if is_large else None)
        return dict(zip(outputs, results, strict=True))
