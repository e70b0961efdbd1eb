"""Files that a model needs besides its weights. Training copies them to `assets/`, the configs'
`include_in_archive` packs that folder, and loading reads from it alone.

Where a config names one of them, it may name an archive or a bundle that holds it."""

import json
import os
import tarfile
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from allennlp.common.file_utils import cached_path
from tokenizers import Tokenizer
from transformers import AutoConfig, AutoTokenizer

from csdg_allennlp.errors import InputError
from csdg_allennlp.formats.lines import StrPath, open_input
from csdg_allennlp.formats.outputs import open_binary_output
from csdg_allennlp.plugin.simplification import simplify_script
from csdg_allennlp.runtime.bundle import Bundle, is_archive
from csdg_allennlp.text.pieces import PieceTokenizer, normalize_for_chinese

WEIGHTS, TRANSFORMER = "weights.th", "transformer.json"
_CHINESE_TOKENIZER = "chinese_tokenizer.json"


def is_unpacked_archive(serialization_dir: str | None) -> bool:
    """Whether a model is being loaded from this folder, rather than trained into it."""
    return serialization_dir is not None and Path(serialization_dir, WEIGHTS).exists()


def stored(name: str, serialization_dir: str | None, create: Callable[[], bytes]) -> bytes:
    """The asset of this name, which `create` makes the first time.

    It is read at once, since AllenNLP deletes an unpacked archive after loading.
    """
    if serialization_dir is None:
        return create()
    path = Path(serialization_dir, "assets", name)
    if path.exists():
        return path.read_bytes()
    if is_unpacked_archive(serialization_dir):
        raise InputError(
            f'the archive lacks assets/{name}; train with include_in_archive: ["assets"]'
        )
    content = create()
    with open_binary_output(path) as file:  # distributed workers write at the same time
        file.write(content)
    return content


def local_path(location: str) -> str:
    """A file, or the cached copy of a URL."""
    if "://" not in location:
        return location
    try:
        return cached_path(location)
    except Exception as error:  # each scheme's client raises its own kinds
        raise InputError(f"cannot download it ({error})", location) from None


def archive_member(path: StrPath, name: str) -> bytes | None:
    """The content of one file in an archive, or None. It reads no further than that file."""
    with tarfile.open(path, "r|gz") as archive:
        found = (archive.extractfile(one) for one in archive if Path(one.name) == Path(name))
        return file.read() if (file := next(found, None)) else None


def _inside_model(path: str, name: str) -> bytes | None:
    """An asset of the archive or bundle at `path`, if it is one and has it."""
    if not os.path.isfile(path):
        return None
    if is_archive(path):
        return archive_member(path, f"assets/{name}")
    if not zipfile.is_zipfile(path):
        return None
    bundle = Bundle(path)
    bundle.config()  # refuses a format that torch cannot rebuild
    name = "tokenizer.json" if name == _CHINESE_TOKENIZER else name
    return bundle.read(name) if name in bundle else None


def stored_file(name: str, serialization_dir: str | None, location: str) -> bytes:
    """The asset of this name: the file at `location`, or the one inside the model there."""

    def read() -> bytes:
        path = local_path(location)
        with open_input(path) as file:
            return _inside_model(path, name) or file.read()

    return stored(name, serialization_dir, read)


def transformer_description(model_name: str, serialization_dir: str | None) -> dict[str, Any]:
    """The transformer's config, tokenizer and special ids."""

    def describe() -> bytes:
        if inherited := _inside_model(model_name, TRANSFORMER):
            return json.dumps(json.loads(inherited) | {"model_name": model_name}).encode()
        try:
            tokenizer = AutoTokenizer.from_pretrained(model_name, trust_remote_code=False)
            config = AutoConfig.from_pretrained(model_name, trust_remote_code=False)
        except OSError as error:
            raise InputError(f"cannot load this transformer ({error})", model_name) from None
        tokenizer.backend_tokenizer.no_truncation()
        tokenizer.backend_tokenizer.no_padding()
        description = {
            "model_name": model_name,
            "config": config.to_dict(),
            "tokenizer": tokenizer.backend_tokenizer.to_str(),
            "start_id": tokenizer.cls_token_id,
            "end_id": tokenizer.sep_token_id,
            "unknown_id": tokenizer.unk_token_id,
        }
        return json.dumps(description).encode()

    description = json.loads(stored(TRANSFORMER, serialization_dir, describe))
    if description["model_name"] != model_name:
        names = f"{description['model_name']!r} and {model_name!r}"
        raise InputError(f"the indexer and the embedder need the same model_name, not {names}")
    return description


def piece_tokenizer(
    model_name: str, chinese: bool, serialization_dir: str | None, simplify: bool = False
) -> PieceTokenizer:
    """The tokenizer of a transformer, with the normalisation that the options ask for."""
    description = transformer_description(model_name, serialization_dir)

    def normalized() -> bytes:
        if inherited := _inside_model(model_name, _CHINESE_TOKENIZER):
            return inherited
        tokenizer = Tokenizer.from_str(description["tokenizer"])
        normalize_for_chinese(tokenizer)
        if simplify:
            simplify_script(tokenizer)
        return tokenizer.to_str().encode()

    if not chinese:
        return PieceTokenizer(description["tokenizer"], description["unknown_id"])
    content = stored(_CHINESE_TOKENIZER, serialization_dir, normalized)
    return PieceTokenizer(content.decode(), description["unknown_id"])
