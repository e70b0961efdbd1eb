"""The jsonnet that `csdg finetune` writes."""

import json
from collections.abc import Sequence
from typing import Any

from csdg_allennlp.doc.sentence import Sentence
from csdg_allennlp.pipeline.spec import ModelSpec

_TEMPLATE = """\
// Written by `csdg finetune`. To train it again, in this folder:
//   allennlp train config.jsonnet -s run --force && csdg export run/model.tar.gz -o my.csdg
local finetune = import 'training_configs/finetune.libsonnet';

// The starting model's own config.
local stored = {stored};

finetune(
  stored,
  start={start},
  epochs={epochs},
  batch_tokens={batch_tokens},
  metrics={metrics},
) {{
  train_data_path: {train},
  validation_data_path: {dev},
  trainer+: {{ cuda_device: {cuda_device} }},
}}
"""
# About so many sentences are seen in all, within these bounds on the epochs.
_SENTENCES_SEEN, _FEWEST_EPOCHS, _MOST_EPOCHS = 20_000, 3, 12
_LEAST_STEPS = 16  # in an epoch


def default_epochs(sentences: int) -> int:
    """The number of epochs for a corpus of so many sentences."""
    return min(max(round(_SENTENCES_SEEN / sentences), _FEWEST_EPOCHS), _MOST_EPOCHS)


def batch_tokens(sentences: Sequence[Sentence]) -> int:
    """A small corpus gets small batches, so that it has steps enough to learn in."""
    return min(max(sum(len(one.text) for one in sentences) // _LEAST_STEPS, 40), 1000)


def validation_metrics(
    train: Sequence[Sentence], dev: Sequence[Sentence], spec: ModelSpec
) -> list[str]:
    """The metrics whose sum picks the best epoch: one for each layer that both sides mark."""
    layers = {
        "LF": lambda sentence: sentence.has_arcs,
        "POS": lambda sentence: any(word.pos for word in sentence.words),
        "entities": lambda sentence: sentence.names,
        "roles": lambda sentence: sentence.marks_events and sentence.has_arcs,
        "words": lambda sentence: sentence.words and not sentence.has_arcs,
    }
    marked = [name for name, has in layers.items() if any(map(has, train)) and any(map(has, dev))]
    return [f"+{name}" for name in marked if spec.segments or name == "LF"] or ["-loss"]


def config_text(stored: dict[str, Any], **settings: Any) -> str:
    """The config that fine-tunes the model whose own config is `stored`."""
    literals = {name: json.dumps(value, ensure_ascii=False) for name, value in settings.items()}
    return _TEMPLATE.format(stored=json.dumps(stored, indent=2, ensure_ascii=False), **literals)
