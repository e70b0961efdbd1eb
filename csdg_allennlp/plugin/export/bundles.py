"""A trained parser, with its config and knowledge source, as the files of a bundle."""

import io
import json
import math
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np
import torch
from torch import Tensor

from csdg_allennlp.doc.sentence import Sentence
from csdg_allennlp.errors import InputError
from csdg_allennlp.formats.lines import StrPath
from csdg_allennlp.knowledge.annotator import Annotator
from csdg_allennlp.knowledge.knn import Typer
from csdg_allennlp.pipeline.parser import Parser
from csdg_allennlp.pipeline.spec import STAGES, ModelSpec, Values
from csdg_allennlp.plugin.archives import open_archive, stored_config
from csdg_allennlp.plugin.assets import TRANSFORMER
from csdg_allennlp.plugin.configs import with_files_from
from csdg_allennlp.plugin.engines import engine_for
from csdg_allennlp.plugin.export.fusion import fuse
from csdg_allennlp.plugin.export.quantization import halve_weights, input_ranges, quantize
from csdg_allennlp.plugin.export.tracing import trace
from csdg_allennlp.plugin.heads.base import TASKS, tags_of
from csdg_allennlp.plugin.models.csdg_parser import CsdgParser
from csdg_allennlp.plugin.network import ParserNetwork
from csdg_allennlp.plugin.typers import TorchEmbedding
from csdg_allennlp.runtime.bundle import OnnxEmbedding, write_bundle
from csdg_allennlp.scoring.calibration import (
    FEWEST_OUTCOMES,
    arc_outcomes,
    fit_line,
    role_outcomes,
)

# Stands in a bundle's config for the paths of the machine that trained it.
_ITSELF = "bundle"
# The sentences that int8's fixed ranges are taken from.
_FEWEST_SAMPLED, _MOST_SAMPLED = 100, 500


def _example_pieces() -> dict[str, Tensor]:
    """Inputs to trace an encoder with. They have padding, so that the trace keeps the mask."""
    mask = torch.arange(5) < torch.tensor([[5], [3]])
    return {"piece_ids": torch.ones(2, 5, dtype=torch.long), "piece_mask": mask}


def _stage_graphs(network: ParserNetwork) -> Iterator[tuple[str, bytes]]:
    offsets = torch.tensor([[[0, 2], [2, 3], [3, 5]], [[0, 1], [1, 3], [0, 0]]])
    values = _example_pieces() | {"offsets": offsets, "word_mask": offsets[..., 1] > 0}
    values |= {f"{name}_ids": torch.ones(2, 3, dtype=torch.long) for name in network.features}
    for stage, names in STAGES.items():
        if stage == "score_arcs" and not network.arc_head:
            return
        if stage == "score_labels":
            values |= {"dependents": values["as_dependent"][0], "heads": values["as_head"][0]}
        outputs = network.run(stage, values)
        outputs.pop("encoded", None)  # only training reads it
        inputs = {name: values[name] for name in names if name in values}
        yield stage, trace(network, stage, inputs, list(outputs))
        values |= outputs


@torch.no_grad()
def export_archive(
    archive: StrPath,
    target: StrPath,
    quantized: bool,
    dev: Sequence[Sentence] = (),
    events_dev: Sequence[Sentence] = (),
    start: ModelSpec | None = None,
) -> int:
    """Write an archive as a bundle, and return its size in bytes.

    The confidence of arcs is calibrated on `dev`. That of understood roles is calibrated on
    `events_dev`, or else on `dev`. Where those mark none or too few, the calibration of the model
    that this one was fine-tuned from stands, if its spec is given as `start`.
    """
    model, reader = open_archive(archive)
    if not isinstance(model, CsdgParser) or not model.network.subwords or not reader.tokenizer:
        cause = "only a csdg_parser over pretrained_transformer_last_subword can be exported"
        raise InputError(cause, os.fspath(archive))
    parser = Parser(engine_for(model, reader))
    feeds = _sample_feeds(parser, [*dev, *events_dev]) if quantized else {}
    marked = [sentence for sentence in events_dev or dev if sentence.marks_events]
    earlier = start or model.spec
    spec = replace(
        model.spec,
        calibration=_fitted(arc_outcomes(_parsed(parser, dev)), earlier.calibration),
        role_calibration=_fitted(role_outcomes(_parsed(parser, marked)), earlier.role_calibration),
    )
    files = {"tokenizer.json": reader.tokenizer.json.encode()}
    fuse(model.network.subwords.transformer, approximate=quantized)
    for stage, graph in _stage_graphs(model.network):
        # After the encoder, int8 is faster only with fixed scales.
        if stage in feeds or (quantized and stage == "encode"):
            graph = quantize(graph, input_ranges(graph, feeds.get(stage, ())))
        files[f"{stage}.onnx"] = halve_weights(graph) if quantized and stage != "encode" else graph
    for name, content in _for_torch(model, archive).items():
        files[name] = json.dumps(content, ensure_ascii=False).encode()
    manifest = {
        "precision": "int8" if quantized else "fp32",
        "model": asdict(spec),
        "unknown_id": reader.tokenizer.unknown_id,
    }
    if reader.annotator:
        manifest["knowledge"] = _add_annotator(reader.annotator, files, quantized)
    return write_bundle(target, manifest, files)


def _parsed(parser: Parser, gold: Sequence[Sentence]) -> list[tuple[Sentence, Sentence]]:
    """Each gold graph with the model's own over the same words."""
    gold = [sentence for sentence in gold if sentence.has_arcs]
    parsed = parser.parse_records(map(Sentence.copy, gold))
    return [(one, own) for one, own in zip(gold, parsed, strict=True) if isinstance(own, Sentence)]


def _fitted(outcomes: np.ndarray, otherwise: tuple[float, float]) -> tuple[float, float]:
    return fit_line(outcomes) if len(outcomes) >= FEWEST_OUTCOMES else otherwise


def _sample_feeds(parser: Parser, sentences: Sequence[Sentence]) -> dict[str, list[Values]]:
    """Each stage's inputs as some of the sentences are parsed, or none if there are too few."""
    feeds: dict[str, list[Values]] = {}
    if len(sentences) < _FEWEST_SAMPLED:
        return feeds
    stages = parser.engine.steps.model
    network = stages.network

    def recording(stage: str, values: Mapping[str, np.ndarray]) -> Mapping[str, np.ndarray]:
        inputs = {name: values[name] for name in STAGES[stage] if name in values}
        feeds.setdefault(stage, []).append(inputs)
        return network(stage, values)

    stages.network = recording
    chosen = sentences[:: math.ceil(len(sentences) / _MOST_SAMPLED)]
    list(parser.parse_records(map(Sentence.copy, chosen)))
    stages.network = network
    return feeds


def _for_torch(model: CsdgParser, archive: StrPath) -> dict[str, Any]:
    """What rebuilds the network, less the heads of other conventions, which do not predict."""
    namespaces = sorted(name for name in model.vocab.get_namespaces() if "-" not in name)
    vocabulary = {name: tags_of(model.vocab, name) for name in namespaces}
    vocabulary[TASKS] = [name for name in model.network.heads if "-" not in name]
    assert model.network.subwords
    description: dict[str, Any] = model.network.subwords.description | {"model_name": _ITSELF}
    description["config"].pop("_name_or_path", None)
    return {
        "config.json": with_files_from(_ITSELF, stored_config(archive)),
        "vocabulary.json": vocabulary,
        TRANSFORMER: description,
    }


def _add_annotator(
    annotator: Annotator, files: dict[str, bytes], quantized: bool
) -> dict[str, Any]:
    files["knowledge.index"] = annotator.index.to_bytes()
    typer = annotator.typer
    if not isinstance(typer, Typer):
        return {"mode": annotator.mode}
    templates, vectors = typer.templates, io.BytesIO()
    np.save(vectors, templates.vectors, allow_pickle=False)
    files["typer/templates.npy"] = vectors.getvalue()
    files["typer/tokenizer.json"] = typer.tokenizer.json.encode()
    if isinstance(typer.embed, OnnxEmbedding):
        files["typer/embed.onnx"] = typer.embed.graph
    elif isinstance(typer.embed, TorchEmbedding):
        graph = trace(typer.embed.model, "embed", _example_pieces(), ["vectors"])
        files["typer/embed.onnx"] = halve_weights(graph) if quantized else graph
    settings = {
        "unknown_id": typer.tokenizer.unknown_id,
        "outcomes": templates.outcomes.tolist(),
        "k": templates.k,
        "delta": templates.delta,
    }
    return {"mode": annotator.mode, "typer": settings}
