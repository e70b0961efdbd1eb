"""Words to word pieces, and long piece sequences to windows."""

import itertools
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from tokenizers import Regex, Tokenizer, normalizers, pre_tokenizers

from csdg_allennlp.errors import InputError

MAX_PIECES = 10_000

Array = Any  # of NumPy or of torch

# Chinese BERT lacks the left-hand marks or, for the ASCII ones, rarely saw them.
_SPELLINGS = {"“": "「", "”": "」", "‘": "『", "’": "』", "—": "─", "―": "─", "–": "-"} | dict(
    zip(",!?;:()", "，！？；：（）", strict=True)
)


def normalize_for_chinese(tokenizer: Tokenizer) -> None:
    """Build normalisation into a tokenizer, so that it is stored with every model that uses it."""
    tokenizer.normalizer = normalizers.Sequence(
        [
            normalizers.Replace("…", "⋯"),  # NFKC would make it three dots
            normalizers.NFKC(),
            normalizers.Lowercase(),
            *(normalizers.Replace(old, new) for old, new in _SPELLINGS.items()),
            tokenizer.normalizer,
        ]
    )
    # A word then has the same pieces whether it comes whole or as units of raw text.
    isolated = pre_tokenizers.Split(Regex("[^a-z0-9]"), "isolated")
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence([tokenizer.pre_tokenizer, isolated])


class Pieces(NamedTuple):
    """The ids of the word pieces of some words."""

    ids: list[int]
    # Word i has the pieces from bounds[i] up to bounds[i + 1].
    bounds: list[int]


class PieceTokenizer:
    """Cuts words into pieces, and remembers those of the latest words."""

    def __init__(self, tokenizer_json: str, unknown_id: int) -> None:
        self.json, self.unknown_id = tokenizer_json, unknown_id
        self._tokenizer = Tokenizer.from_str(tokenizer_json)
        self._tokenizer.encode_special_tokens = True  # a word spelled "[SEP]" is text
        self._word_ids = lru_cache(maxsize=1 << 16)(self._encode)

    def __reduce__(self) -> tuple[type, tuple[str, int]]:
        return PieceTokenizer, (self.json, self.unknown_id)

    def _encode(self, word: str) -> list[int]:
        return self._tokenizer.encode(word, add_special_tokens=False).ids or [self.unknown_id]

    def __call__(self, words: Iterable[str], source: str = "") -> Pieces:
        """The pieces of the words. Every word gets at least one."""
        words = list(words)
        if len(words) <= MAX_PIECES and max(map(len, words), default=0) <= MAX_PIECES:
            own = list(map(self._word_ids, words))
            bounds = list(itertools.accumulate(map(len, own), initial=0))
            if bounds[-1] <= MAX_PIECES:
                return Pieces(list(itertools.chain.from_iterable(own)), bounds)
        raise InputError(f"the sentence has over {MAX_PIECES:,} word pieces", source)


def through_windows(
    encode: Callable[[Array, Array], Mapping[str, Array]], ids: Array, mask: Array, limit: int
) -> Mapping[str, Array]:
    """Encode (batch, pieces) arrays or tensors of any length, in half-overlapping windows.

    Each piece is read from the window whose middle is nearest.
    """
    longest = ids.shape[1]
    if longest <= limit:
        return encode(ids, mask)
    firsts: list[int] = []  # of each window, in the flattened batch
    target = np.zeros(ids.shape, dtype=np.int64)  # of each piece, in the flattened windows
    for row, length in enumerate(mask.sum(1).tolist()):
        last = max(length - limit, 0)
        starts = np.array([*range(0, last, max(limit // 2, 1)), last])
        positions = np.arange(length)
        nearest = np.abs(positions[:, None] - starts - (limit - 1) / 2).argmin(1)
        target[row, :length] = (len(firsts) + nearest) * limit + positions - starts[nearest]
        firsts.extend(row * longest + starts)
    source = np.array(firsts)[:, None] + np.arange(limit)
    outputs = encode(ids.reshape(-1)[source], mask.reshape(-1)[source])
    return {name: one.reshape(-1, *one.shape[2:])[target] for name, one in outputs.items()}
