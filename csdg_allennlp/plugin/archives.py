"""Opening stored models in torch without trusting them, unlike AllenNLP's `load_archive`."""

import gzip
import json
import os
import pickle
import shutil
import tarfile
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO, Any

import torch
from allennlp.common import Params, Registrable
from allennlp.common.checks import ConfigurationError, check_for_gpu
from allennlp.common.params import remove_keys_from_params
from allennlp.data import DatasetReader, Vocabulary
from allennlp.models import Model

from csdg_allennlp.errors import InputError
from csdg_allennlp.formats.lines import StrPath, open_input
from csdg_allennlp.packages import ADVICE, is_included
from csdg_allennlp.plugin.assets import TRANSFORMER, WEIGHTS, archive_member
from csdg_allennlp.plugin.command_line import keep_within_quota
from csdg_allennlp.plugin.export.quantization import named_weights
from csdg_allennlp.runtime.bundle import Bundle, is_archive

# Components that only build layers. Others can import, download or open further archives.
_SAFE_TYPES = frozenset(
    "csdg_parser bist_parser entity_typer semeval_graph conllu_tree typed_entities"
    " word_pieces counted_word morphology single_id characters"
    " basic pretrained_transformer_last_subword droppable_embedding morphology embedding"
    " character_encoding cnn self_attention_lstm lstm gru rnn stacked_bidirectional_lstm"
    " pass_through feedforward pytorch_transformer compose biaffine mlp".split()
)
# Any other string may be a type in short form, and a dot in it would make AllenNLP import.
_PATH_KEYS = frozenset(("model_name", "index", "typer", "encoding"))
# These open another archive, or move the assets out of the temporary folder.
_UNSAFE_KEYS = frozenset(("_pretrained", "serialization_dir"))
_SECTIONS = ("model", "dataset_reader", "validation_dataset_reader")


def open_archive(source: StrPath | IO[bytes], cuda_device: int = -1) -> tuple[Model, DatasetReader]:
    """The model, ready to predict, and its reader."""
    name = os.fspath(source) if isinstance(source, str | os.PathLike) else "the typer"
    with _scratch_folder(name, "model archive") as folder:
        check_for_gpu(cuda_device)
        with open_input(source) if isinstance(source, str | os.PathLike) else source as file:
            _unpack(file, folder)
        # As JSON: AllenNLP would evaluate it as jsonnet, which can read other files.
        sections = _checked_sections(json.loads((folder / "config.json").read_bytes()))
        vocab = Vocabulary.from_files(folder / "vocabulary")
        model = Model.from_params(sections["model"], vocab=vocab, serialization_dir=str(folder))
        model.load_state_dict(torch.load(folder / WEIGHTS, map_location="cpu", weights_only=True))
        config = sections.get("validation_dataset_reader", None) or sections["dataset_reader"]
        reader = DatasetReader.from_params(config, serialization_dir=str(folder))
    return _ready(model, cuda_device), reader


def rebuild(bundle: Bundle, cuda_device: int = -1) -> Model:
    """A bundle's network in torch, with the weights as they were rounded for it."""
    with _scratch_folder(bundle.name, "bundle") as folder:
        check_for_gpu(cuda_device)
        sections = _checked_sections(bundle.config())
        vocab = Vocabulary()
        for namespace, tokens in json.loads(bundle.read("vocabulary.json")).items():
            vocab.add_tokens_to_namespace(tokens, namespace)
        (folder / "assets").mkdir()
        (folder / "assets" / TRANSFORMER).write_bytes(bundle.read(TRANSFORMER))
        (folder / WEIGHTS).touch()
        model = Model.from_params(sections["model"], vocab=vocab, serialization_dir=str(folder))
        weights: dict[str, Any] = {}
        for graph in bundle.graphs().values():
            weights |= named_weights(graph)
        names = model.state_dict().keys() - {"format_version"}
        model.load_state_dict({name: torch.tensor(weights[name]) for name in names})
    return _ready(model, cuda_device)


def open_model(path: StrPath) -> Model:
    """The torch model of an archive or a bundle, ready to predict."""
    return open_archive(path)[0] if is_archive(path) else rebuild(Bundle(path))


def stored_config(path: StrPath) -> dict[str, Any]:
    """The sections that an archive's or a bundle's model and reader are built from."""
    with _scratch_folder(os.fspath(path), "model archive"):
        if not is_archive(path):
            return _checked_sections(Bundle(path).config()).as_dict(quiet=True)
        config = json.loads(archive_member(path, "config.json") or b"")
        return _checked_sections(config).as_dict(quiet=True)


def _ready(model: Model, cuda_device: int) -> Model:
    keep_within_quota()
    return (model.cuda(cuda_device) if cuda_device >= 0 else model).eval()


@contextmanager
def _scratch_folder(name: str, kind: str) -> Iterator[Path]:
    """Whatever goes wrong inside is the stored model's fault."""
    try:
        with tempfile.TemporaryDirectory() as folder:
            yield Path(folder)
    except (tarfile.TarError, zlib.error, EOFError, OSError, pickle.UnpicklingError) as error:
        raise InputError(f"not a usable {kind} ({error})", name) from None
    except (ConfigurationError, RuntimeError, ValueError, KeyError) as error:
        raise InputError(str(error).removeprefix(f"{name}: "), name) from None


def _unpack(file: IO[bytes], folder: Path) -> None:
    with gzip.open(file) as stream, tarfile.open(fileobj=stream, mode="r|") as archive:
        for member in archive:
            path = PurePosixPath(member.name)
            leaves = path.is_absolute() or ".." in path.parts or set(member.name) & set("\\:")
            if leaves or not (member.isfile() or member.isdir()):
                raise InputError(f"refused the member {member.name!r}: not a plain file inside it")
            if content := archive.extractfile(member):
                (folder / path).parent.mkdir(parents=True, exist_ok=True)
                with open(folder / path, "wb") as target:
                    shutil.copyfileobj(content, target)
        while stream.read(1 << 20):
            pass  # gzip's checksum lies past the last member


def _is_users_type(name: str) -> bool:
    """Whether it is registered, and only by packages that the user has included."""
    classes = [names[name][0] for names in Registrable._registry.values() if name in names]
    return bool(classes) and all(is_included(one.__module__) for one in classes)


def _check_config(value: Any, key: str = "") -> None:
    if key in _UNSAFE_KEYS:
        raise InputError(f"refused {key} {value!r}; if you trust it, use `allennlp predict`")
    if key == "type" and str(value) not in _SAFE_TYPES and not _is_users_type(str(value)):
        raise InputError(f"refused type {value!r}; {ADVICE}")
    if isinstance(value, str) and "." in value and key not in _PATH_KEYS:
        raise InputError(f"refused {key} {value!r}, which could name code to import")
    if isinstance(value, dict):
        for inner_key, inner in value.items():
            # Under these the keys are the user's names, so none of them marks a path.
            is_named = key in ("token_indexers", "token_embedders")
            _check_config(inner, key[:-1] if is_named else inner_key)
    elif isinstance(value, list):
        for inner in value:
            _check_config(inner)


def _checked_sections(config: dict[str, Any]) -> Params:
    sections = Params({key: config[key] for key in _SECTIONS if key in config})
    remove_keys_from_params(sections, ["pretrained_file", "initializer", "regularizer"])
    _check_config(sections.as_dict(quiet=True))
    return sections
