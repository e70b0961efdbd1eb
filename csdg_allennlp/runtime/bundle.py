"""Bundles: a zip of JSON, ONNX graphs and arrays. Nothing in one is code or a pickle."""

import io
import json
import os
import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime

from csdg_allennlp.errors import InputError
from csdg_allennlp.graphs.files import StrPath, open_input, replacing
from csdg_allennlp.knowledge.annotator import Annotator
from csdg_allennlp.knowledge.index import KnowledgeIndex
from csdg_allennlp.knowledge.knn import Templates, Typer
from csdg_allennlp.pipeline.graph_engine import GraphEngine
from csdg_allennlp.pipeline.spec import ModelSpec
from csdg_allennlp.text.pieces import PieceTokenizer
from csdg_allennlp.text.segmentation import UserDictionary

FORMAT_VERSION = 1
DEFAULT_MODEL = Path(__file__).with_name("default.csdg")
STAGES = ("encode", "score_arcs", "score_labels")
# Batches of this size keep a small encoder's activations in the processor's cache.
_BATCH_PIECES = 512
# Past this, threads only queue for the GIL.
_MOST_THREADS = 8


class OnnxNetwork:
    """Each graph runs on one thread. The engine runs several batches at once."""

    def __init__(self, graphs: Mapping[str, bytes]) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False  # it would keep a plan for every input shape
        options.log_severity_level = 3
        self._sessions = {
            stage: onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
            for stage, graph in graphs.items()
        }
        # The exporter drops the inputs that a model ignores, so each is named by its position.
        self._inputs = {
            stage: {arg.name: int(arg.name.removeprefix("input_")) for arg in session.get_inputs()}
            for stage, session in self._sessions.items()
        }

    def __call__(self, stage: str, *inputs: np.ndarray) -> Sequence[np.ndarray]:
        feed = {name: inputs[position] for name, position in self._inputs[stage].items()}
        return self._sessions[stage].run(None, feed)


def is_archive(path: StrPath) -> bool:
    """Whether the file is gzipped, as a `model.tar.gz` is."""
    with open_input(path) as file:
        return file.read(2) == b"\x1f\x8b"


def write_bundle(path: StrPath, manifest: dict[str, Any], files: Mapping[str, bytes]) -> None:
    header = json.dumps({"format_version": FORMAT_VERSION} | manifest, ensure_ascii=False)
    with replacing(path) as partial, zipfile.ZipFile(partial, "w") as bundle:
        for name, content in {"manifest.json": header.encode(), **files}.items():
            bundle.writestr(zipfile.ZipInfo(name), content)  # no timestamp: exports repeat


def open_bundle(path: StrPath, dictionary: UserDictionary, threads: int | None) -> GraphEngine:
    try:
        with zipfile.ZipFile(path) as bundle:
            manifest = json.loads(bundle.read("manifest.json"))
            if manifest["format_version"] != FORMAT_VERSION:
                cause = f"bundle format {manifest['format_version']} needs a newer csdg_allennlp"
                raise InputError(cause, os.fspath(path))
            return GraphEngine(
                ModelSpec.from_json(manifest["model"]),
                OnnxNetwork({stage: bundle.read(f"{stage}.onnx") for stage in STAGES}),
                PieceTokenizer(bundle.read("tokenizer.json").decode(), manifest["unknown_id"]),
                _annotator(bundle, manifest["knowledge"]) if "knowledge" in manifest else None,
                dictionary,
                batch_pieces=_BATCH_PIECES,
                padding=False,
                threads=threads or min(_usable_cores(), _MOST_THREADS),
            )
    except (zipfile.BadZipFile, KeyError, json.JSONDecodeError) as error:
        raise InputError(f"not a bundle or a model.tar.gz ({error})", os.fspath(path)) from None


def _annotator(bundle: zipfile.ZipFile, settings: dict[str, Any]) -> Annotator:
    typer = None
    if "typer" in settings:
        entry = settings["typer"]
        network = OnnxNetwork({"embed": bundle.read("typer/embed.onnx")})
        vectors = np.load(io.BytesIO(bundle.read("typer/templates.npy")), allow_pickle=False)
        typer = Typer(
            PieceTokenizer(bundle.read("typer/tokenizer.json").decode(), entry["unknown_id"]),
            lambda ids, mask: network("embed", ids, mask)[0],
            Templates(vectors, np.array(entry["outcomes"], np.int64), entry["k"], entry["delta"]),
        )
    return Annotator(KnowledgeIndex(bundle.read("knowledge.index")), typer, settings["mode"])


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
