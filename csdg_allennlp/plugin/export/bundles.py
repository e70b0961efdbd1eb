"""A trained parser, with its knowledge source, as the files of a bundle."""

import io
import os
import warnings
from dataclasses import asdict
from typing import Any

import numpy as np
import torch
from torch import Tensor

from csdg_allennlp.errors import InputError
from csdg_allennlp.graphs.files import StrPath
from csdg_allennlp.knowledge.annotator import Annotator
from csdg_allennlp.knowledge.knn import Typer
from csdg_allennlp.pipeline.graph_engine import GraphEngine
from csdg_allennlp.plugin.archives import open_archive
from csdg_allennlp.plugin.engines import engine_for
from csdg_allennlp.plugin.export.quantization import halve_weights, quantize
from csdg_allennlp.plugin.typers import TorchEmbedding
from csdg_allennlp.runtime.bundle import write_bundle
from csdg_allennlp.text.segmentation import UserDictionary

_OPSET = 17


class _Stage(torch.nn.Module):
    def __init__(self, model: torch.nn.Module, method: str) -> None:
        super().__init__()
        self.model, self._method = model, method

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        return getattr(self.model, self._method)(*inputs)


def _trace(model: torch.nn.Module, method: str, *inputs: Tensor) -> bytes:
    """Any axis may vary, but for the width of vectors."""
    names = [f"input_{position}" for position in range(len(inputs))]
    axes = {
        name: {
            axis: f"{name}_{axis}" for axis in range(min(2, one.dim() - one.is_floating_point()))
        }
        for name, one in zip(names, inputs, strict=True)
    }
    graph = io.BytesIO()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # the tracer warns of every shape check in transformers
        # The tracing exporter, since the newer one fixes the sequence length of an LSTM.
        torch.onnx.export(
            _Stage(model, method).eval(),
            inputs,
            graph,  # type: ignore[arg-type]
            input_names=names,
            dynamic_axes=axes,
            opset_version=_OPSET,
            dynamo=False,
        )
    return graph.getvalue()


def _example_pieces() -> tuple[Tensor, Tensor]:
    """With padding, so that the trace keeps the mask."""
    return torch.ones(2, 5, dtype=torch.long), torch.arange(5) < torch.tensor([[5], [3]])


@torch.no_grad()
def export_archive(archive: StrPath, target: StrPath, quantized: bool) -> None:
    if os.path.exists(target) and os.path.exists(archive) and os.path.samefile(archive, target):
        raise InputError("the bundle would overwrite its archive", os.fspath(target))
    model, reader = open_archive(archive)
    engine = engine_for(model, reader, UserDictionary())
    if not isinstance(engine, GraphEngine):
        cause = "only a csdg_parser over pretrained_transformer_last_subword can be exported"
        raise InputError(cause, os.fspath(archive))
    pieces = _example_pieces()
    offsets = torch.tensor([[[0, 2], [2, 3], [3, 5]], [[0, 1], [1, 3], [0, 0]]])
    words = (model.encode(*pieces)[0], offsets, *torch.ones(2, 2, 3, dtype=torch.long))
    vectors = [one[0] for one in model.score_arcs(*words)[-2:]]
    files = {"tokenizer.json": engine.tokenizer.json.encode()}
    for stage, inputs, shrink in (
        ("encode", pieces, quantize),
        # These see padded words, where int8 rounding could depend on the batch.
        ("score_arcs", words, halve_weights),
        ("score_labels", vectors, halve_weights),
    ):
        graph = _trace(model, stage, *inputs)
        files[f"{stage}.onnx"] = shrink(graph) if quantized else graph
    manifest = {
        "precision": "int8" if quantized else "fp32",
        "model": asdict(engine.spec),
        "unknown_id": engine.tokenizer.unknown_id,
    }
    if engine.annotator:
        manifest["knowledge"] = _add_annotator(engine.annotator, files)
        if quantized and "typer/embed.onnx" in files:
            files["typer/embed.onnx"] = halve_weights(files["typer/embed.onnx"])
    write_bundle(target, manifest, files)


def _add_annotator(annotator: Annotator, files: dict[str, bytes]) -> dict[str, Any]:
    files["knowledge.index"] = annotator.index.to_bytes()
    typer = annotator.typer
    if not isinstance(typer, Typer) or not isinstance(typer.embed, TorchEmbedding):
        return {"mode": annotator.mode}
    templates, vectors = typer.templates, io.BytesIO()
    np.save(vectors, templates.vectors, allow_pickle=False)
    files["typer/templates.npy"] = vectors.getvalue()
    files["typer/tokenizer.json"] = typer.tokenizer.json.encode()
    files["typer/embed.onnx"] = _trace(typer.embed.model, "embed", *_example_pieces())
    settings = {
        "unknown_id": typer.tokenizer.unknown_id,
        "outcomes": templates.outcomes.tolist(),
        "k": templates.k,
        "delta": templates.delta,
    }
    return {"mode": annotator.mode, "typer": settings}
