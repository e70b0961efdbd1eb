"""Bundles: a zip of JSON, ONNX graphs and arrays. Nothing in one is code or a pickle."""

import io
import json
import os
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from csdg_allennlp.errors import InputError
from csdg_allennlp.formats.lines import StrPath, open_input
from csdg_allennlp.formats.outputs import open_binary_output
from csdg_allennlp.knowledge.annotator import Annotator
from csdg_allennlp.knowledge.index import KnowledgeIndex
from csdg_allennlp.knowledge.knn import Templates, Typer
from csdg_allennlp.pipeline.batch import Settings
from csdg_allennlp.pipeline.graph_engine import GraphEngine
from csdg_allennlp.pipeline.spec import STAGES, ModelSpec, Network
from csdg_allennlp.pipeline.stages import Stages
from csdg_allennlp.pipeline.steps import Steps
from csdg_allennlp.runtime.format_1 import Format1Network
from csdg_allennlp.runtime.sessions import OnnxNetwork
from csdg_allennlp.text.pieces import PieceTokenizer

# Format 3 is format 2 with more in its manifest: events, their calibration, and disputed rules.
FORMAT_VERSION = 3
DEFAULT_MODEL = Path(__file__).with_name("default.csdg")
# Batches of this size keep a small encoder's activations in the processor's cache.
_BATCH_PIECES = 512


@dataclass
class OnnxEmbedding:
    """A typer's encoder. It keeps its graph, which goes into the bundles made from this one."""

    network: Network
    graph: bytes

    def __call__(self, ids: np.ndarray, mask: np.ndarray) -> np.ndarray:
        return self.network("embed", {"piece_ids": ids, "piece_mask": mask})["vectors"]


def is_archive(source: StrPath | io.BytesIO) -> bool:
    """Whether the file is gzipped, as a `model.tar.gz` is."""
    with (
        io.BytesIO(source.getvalue())
        if isinstance(source, io.BytesIO)
        else open_input(source) as file
    ):
        return file.read(2) == b"\x1f\x8b"


def write_bundle(path: StrPath, manifest: dict[str, Any], files: Mapping[str, bytes]) -> int:
    """Write the manifest and the files as a bundle, and return its size in bytes."""
    header = json.dumps({"format_version": FORMAT_VERSION} | manifest, ensure_ascii=False)
    packed = io.BytesIO()  # zipfile seeks, which an output stream may not
    with zipfile.ZipFile(packed, "w") as bundle:
        for name, content in {"manifest.json": header.encode(), **files}.items():
            bundle.writestr(zipfile.ZipInfo(name), content)  # no timestamp: exports repeat
    with open_binary_output(path) as file:
        return file.write(packed.getbuffer())


class Bundle:
    """A bundle that is open for reading. One that is damaged or too new raises `InputError`."""

    def __init__(self, source: StrPath | io.BytesIO) -> None:
        self._source = source
        self.name = "the typer" if isinstance(source, io.BytesIO) else os.fspath(source)
        with self._reading(), zipfile.ZipFile(source) as files:
            self._names = files.namelist()
            self._manifest = json.loads(files.read("manifest.json"))
            self._version = self._manifest["format_version"]
            if self._version not in range(1, FORMAT_VERSION + 1):
                cause = f"bundle format {self._version} needs a newer csdg_allennlp"
                raise InputError(cause, self.name)
            self.spec = ModelSpec.from_json(self._manifest["model"])

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except InputError:
            raise
        except (zipfile.BadZipFile, zlib.error, EOFError, LookupError, ValueError) as error:
            raise InputError(f"not a bundle or a model.tar.gz ({error})", self.name) from None

    def __contains__(self, name: str) -> bool:
        return name in self._names

    def read(self, name: str) -> bytes:
        """The content of one of its files."""
        with self._reading(), zipfile.ZipFile(self._source) as files:
            return files.read(name)

    def graphs(self) -> dict[str, bytes]:
        """The ONNX graph of each stage that it has."""
        return {stage: self.read(f"{stage}.onnx") for stage in STAGES if f"{stage}.onnx" in self}

    def config(self) -> dict[str, Any]:
        """What torch rebuilds the network from."""
        if self._version == 1:
            cause = "a bundle of format 1 only predicts on a CPU; export its archive again"
            raise InputError(cause, self.name)
        return json.loads(self.read("config.json"))

    def tokenizer(self) -> PieceTokenizer:
        """The tokenizer that its model was trained with."""
        return PieceTokenizer(self.read("tokenizer.json").decode(), self._manifest["unknown_id"])

    def _network(self, graphs: Mapping[str, bytes]) -> Network:
        network = OnnxNetwork(graphs)
        return Format1Network(network, self.spec) if self._version == 1 else network

    def typer(self) -> Typer | None:
        """The entity typer of its knowledge source, if it has one."""
        if not (entry := self._manifest.get("knowledge", {}).get("typer")):
            return None
        graph = self.read("typer/embed.onnx")
        vectors = np.load(io.BytesIO(self.read("typer/templates.npy")), allow_pickle=False)
        return Typer(
            PieceTokenizer(self.read("typer/tokenizer.json").decode(), entry["unknown_id"]),
            OnnxEmbedding(self._network({"embed": graph}), graph),
            Templates(vectors, np.array(entry["outcomes"], np.int64), entry["k"], entry["delta"]),
        )

    def annotator(self) -> Annotator | None:
        """Its knowledge source, if it has one."""
        if not (settings := self._manifest.get("knowledge")):
            return None
        index = KnowledgeIndex(self.read("knowledge.index"))
        return Annotator(index, self.typer(), settings["mode"])

    def engine(self, settings: Settings, threads: int | None) -> GraphEngine:
        """An engine that runs the bundle on ONNX Runtime."""
        network = self._network(self.graphs())
        stages = Stages(self.spec, network, self.tokenizer(), self.annotator(), padding=False)
        return GraphEngine(Steps([stages], settings), _BATCH_PIECES, threads)
