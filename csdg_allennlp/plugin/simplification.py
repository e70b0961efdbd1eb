"""Reading traditional characters as simplified ones, as a step that a tokenizer stores."""

import sentencepiece
from sentencepiece.sentencepiece_model_pb2 import NormalizerSpec
from tokenizers import Tokenizer, normalizers

from csdg_allennlp.doc.script import simplified

_WARNINGS = 1
_BASIC_PLANE = range(0xD800)  # up to the surrogates; characters beyond are in no vocabulary


def simplify_script(tokenizer: Tokenizer) -> None:
    """Make the tokenizer read each traditional character as its simplified one."""
    sentencepiece.set_min_log_level(_WARNINGS)
    forms = [(old, new) for old in map(chr, _BASIC_PLANE) if (new := simplified(old)) != old]
    rules = sentencepiece.SentencePieceNormalizer(norm_map=forms).serialized_normalizer_spec()
    table = normalizers.Precompiled(NormalizerSpec.FromString(rules).precompiled_charsmap)
    # After the tokenizer's own steps, which turn compatibility ideographs into unified ones.
    tokenizer.normalizer = normalizers.Sequence([tokenizer.normalizer, table])
