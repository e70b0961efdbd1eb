"""Stages on ONNX Runtime."""

import os
from collections.abc import Mapping

import numpy as np

# It reads this once, as it loads. Otherwise it keeps a device id and uploads events.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime


class OnnxNetwork:
    """Each graph runs on one thread. The engine runs several batches at once."""

    def __init__(self, graphs: Mapping[str, bytes]) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False  # it would keep a plan for every input shape
        options.log_severity_level = 3
        self._stages = {}
        for stage, graph in graphs.items():
            session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
            sides = session.get_inputs(), session.get_outputs()
            self._stages[stage] = session, *([one.name for one in side] for side in sides)

    def __call__(self, stage: str, values: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
        session, inputs, outputs = self._stages[stage]
        results = session.run(outputs, {name: values[name] for name in inputs})
        return dict(zip(outputs, results, strict=True))
