"""Opening a `model.tar.gz` without trusting it, unlike AllenNLP's `load_archive`."""

import json
import os
import pickle
import shutil
import tarfile
import tempfile
import zlib
from pathlib import Path, PurePosixPath
from typing import IO, Any

import torch
from allennlp.common import Params
from allennlp.common.checks import ConfigurationError, check_for_gpu
from allennlp.common.params import remove_keys_from_params
from allennlp.data import DatasetReader, Vocabulary
from allennlp.models import Model

from csdg_allennlp.errors import InputError
from csdg_allennlp.graphs.files import StrPath, open_input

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
    try:
        check_for_gpu(cuda_device)
        with tempfile.TemporaryDirectory() as folder:
            with open_input(source) if isinstance(source, str | os.PathLike) else source as file:
                _unpack(file, Path(folder))
            model, reader = _build(folder)
    except (tarfile.TarError, zlib.error, EOFError, OSError, pickle.UnpicklingError) as error:
        raise InputError(f"not a usable model archive ({error})", name) from None
    except (ConfigurationError, RuntimeError, ValueError, KeyError) as error:
        raise InputError(str(error).removeprefix(f"{name}: "), name) from None
    return (model.cuda(cuda_device) if cuda_device >= 0 else model).eval(), reader


def _unpack(file: IO[bytes], folder: Path) -> None:
    with tarfile.open(fileobj=file, mode="r|gz") as archive:
        for member in archive:
            path = PurePosixPath(member.name)
            leaves = path.is_absolute() or ".." in path.parts or set(member.name) & set("\\:")
            if leaves or not (member.isfile() or member.isdir()):
                raise InputError(f"refused the member {member.name!r}: not a plain file inside it")
            if content := archive.extractfile(member):
                (folder / path).parent.mkdir(parents=True, exist_ok=True)
                with open(folder / path, "wb") as target:
                    shutil.copyfileobj(content, target)


def _check_config(value: Any, key: str = "") -> None:
    if key in _UNSAFE_KEYS or (key == "type" and str(value) not in _SAFE_TYPES):
        raise InputError(f"refused {key} {value!r}; if you trust it, use `allennlp predict`")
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


def _build(folder: str) -> tuple[Model, DatasetReader]:
    # As JSON: AllenNLP would evaluate it as jsonnet, which can read other files.
    config = json.loads(Path(folder, "config.json").read_bytes())
    sections = Params({key: config[key] for key in _SECTIONS if key in config})
    remove_keys_from_params(sections, ["pretrained_file", "initializer", "regularizer"])
    _check_config(sections.as_dict(quiet=True))
    weights = torch.load(Path(folder, "weights.th"), map_location="cpu", weights_only=True)
    vocab = Vocabulary.from_files(os.path.join(folder, "vocabulary"))
    model = Model.from_params(vocab=vocab, params=sections["model"], serialization_dir=folder)
    model.load_state_dict(weights)
    reader = sections.get("validation_dataset_reader", None) or sections["dataset_reader"]
    return model, DatasetReader.from_params(reader, serialization_dir=folder)
