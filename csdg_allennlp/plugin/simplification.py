"""Reading traditional characters as simplified ones, as a step that a tokenizer stores."""

import sentencepiece
from sentencepiece.sentencepiece_model_pb2 import NormalizerSpec
from tokenizers import Tokenizer, normalizers

from csdg_allennlp.doc.script import HAN, simplified

_WARNINGS = 1


def simplify_script(tokenizer: Tokenizer) -> None:
    sentencepiece.set_min_log_level(_WARNINGS)
    forms = [(old, new) for old in map(chr, HAN) if (new := simplified(old)) != old]
    rules = sentencepiece.SentencePieceNormalizer(norm_map=forms).serialized_normalizer_spec()
    table = normalizers.Precompiled(NormalizerSpec.FromString(rules).precompiled_charsmap)
    # After the tokenizer's own steps, which turn compatibility ideographs into unified ones.
    tokenizer.normalizer = normalizers.Sequence([tokenizer.normalizer, table])
