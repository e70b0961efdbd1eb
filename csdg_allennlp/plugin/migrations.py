"""The weights of earlier archive formats, under today's names."""

import re
from collections.abc import Mapping

import torch
from torch import Tensor

from csdg_allennlp.errors import InputError

FORMAT_VERSION = 2

_FROM_1 = {
    r"segmenter\.": "heads.words.layers.",
    r"features\.(\w+)\.tagger\.": r"heads.\1.layers.",
    r"(arc_scorer|label_scorer)\.": r"heads.{arc_task}.\1.",
}


def migrate(weights: Mapping[str, Tensor], arc_task: str) -> dict[str, Tensor]:
    """`arc_task` names the head that the scorers belong to."""
    version = int(weights.get("format_version", FORMAT_VERSION))
    if version > FORMAT_VERSION:
        raise InputError(f"archive format {version} needs a newer csdg_allennlp")
    renamed = {}
    for name, weight in weights.items():
        for old, new in _FROM_1.items() if version == 1 else ():
            name = re.sub(f"^{old}", new.format(arc_task=arc_task), name)
        renamed[name] = weight
    return renamed | {"format_version": torch.tensor(FORMAT_VERSION)}
