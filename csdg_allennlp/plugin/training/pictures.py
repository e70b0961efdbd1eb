"""Recording what `csdg plot` draws."""

import itertools
import json
from collections import Counter
from pathlib import Path
from typing import Any

import torch
from allennlp.data import Batch, Instance
from allennlp.nn.util import move_to_device
from allennlp.training import GradientDescentTrainer, TrainerCallback

from csdg_allennlp.display.history import CONFUSION, SNAPSHOTS
from csdg_allennlp.doc.sentence import Sentence
from csdg_allennlp.errors import InputError
from csdg_allennlp.formats.outputs import open_output
from csdg_allennlp.pipeline.spec import FIRST_TAG
from csdg_allennlp.plugin.training.warm_start import row_namespaces

_READABLE_LENGTH = 12
_CANDIDATES = 5000


def _unfitness(instance: Instance) -> tuple[bool, int]:
    sentence = instance["sentences"].metadata
    return not sentence.has_arcs, abs(len(sentence.words) - _READABLE_LENGTH)


@TrainerCallback.register("training_pictures")
class TrainingPictures(TrainerCallback):
    """Records one sentence's scores and the POS embeddings `after` so many training sentences,
    and the label confusions of each validation.

    `sentence` counts from 1 in the validation data. The default is one of about 12 words.
    """

    def __init__(
        self, serialization_dir: str, sentence: int | None = None, after: list[int] | None = None
    ) -> None:
        super().__init__(serialization_dir)
        self._number, self._seen = sentence, 0
        self._due = sorted([0, 200, 1000, 6000] if after is None else after)
        self._confusion: Counter[tuple[str, str]] = Counter()

    def state_dict(self) -> dict[str, Any]:
        return {"seen": self._seen, "due": self._due}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self._seen, self._due = state_dict["seen"], state_dict["due"]

    def on_start(self, trainer: GradientDescentTrainer, is_primary: bool, **kwargs: Any) -> None:
        loader = trainer._validation_data_loader or trainer.data_loader
        self._head = trainer.model.network.arc_head
        count = self._number or _CANDIDATES
        instances = list(itertools.islice(loader.iter_instances(), max(count, 0)))
        if self._number is not None and not 1 <= self._number <= len(instances):
            raise InputError(f"training_pictures: there is no sentence {self._number}")
        instance = instances[-1] if self._number else min(instances, key=_unfitness)
        instance.index_fields(trainer.model.vocab)
        self._inputs = Batch([instance]).as_tensor_dict()
        self._sentence: Sentence = self._inputs.pop("sentences")[0]
        del self._inputs["targets"]
        self._arcs = self._head.gold_arcs(self._sentence.words) if self._head else []
        self._record_if_due(trainer, is_primary)

    def on_batch(
        self,
        trainer: GradientDescentTrainer,
        batch_inputs: list[dict[str, Any]],
        batch_outputs: list[dict[str, Any]],
        *args: Any,
        is_training: bool,
        is_primary: bool,
        **kwargs: Any,
    ) -> None:
        if is_training:
            self._seen += trainer._world_size * sum(len(one["sentences"]) for one in batch_inputs)
            self._record_if_due(trainer, is_primary)
            return
        for inputs, outputs in zip(batch_inputs, batch_outputs, strict=True):
            for gold, predicted in zip(inputs["sentences"], outputs["predicted"], strict=True):
                found = {(w.id, arc.head): arc.label for w in predicted.words for arc in w.heads}
                for word, head, label in self._head.gold_arcs(gold.words) if self._head else ():
                    if (word, head) in found:
                        self._confusion[label, found[word, head]] += 1

    def on_epoch(self, *args: Any, is_primary: bool, **kwargs: Any) -> None:
        if is_primary and self._confusion:
            self._write(CONFUSION, [(*pair, count) for pair, count in self._confusion.items()])
        self._confusion.clear()

    @torch.no_grad()
    def _record_if_due(self, trainer: GradientDescentTrainer, is_primary: bool) -> None:
        if not is_primary or not self._arcs or not self._due or self._due[0] > self._seen:
            return
        self._due = [count for count in self._due if count > self._seen]
        model = trainer.model.eval()
        values = model.logits(**move_to_device(self._inputs, model.device))
        words, heads = ([arc[side] for arc in self._arcs] for side in (0, 1))
        vectors = values["as_dependent"][0, words], values["as_head"][0, heads]
        label_scores = model.network.score_labels(*vectors)["labels"]
        model.train()
        pos = {}
        if prefix := next((key for key, name in row_namespaces(model) if name == "pos"), None):
            table = next((w for key, w in model.named_parameters() if key.startswith(prefix)))
            pos = dict(zip(model.tags("pos")[FIRST_TAG:], table[FIRST_TAG:].tolist(), strict=True))
        snapshot = {
            "sentences": self._seen,
            "words": [word.form for word in self._sentence.words],
            "arcs": self._arcs,
            "arc_scores": values["arcs"][0].tolist(),
            "labels": model.spec.labels,
            "label_scores": label_scores.tolist(),
            "pos": pos,
        }
        self._write(f"after_{self._seen}.json", snapshot)

    def _write(self, name: str, content: Any) -> None:
        with open_output(Path(self.serialization_dir, SNAPSHOTS, name)) as stream:
            json.dump(content, stream)
