"""Recording what `csdg plot` draws."""

import json
from collections import Counter
from pathlib import Path
from typing import Any

import torch
from allennlp.data import Batch
from allennlp.nn.util import move_to_device
from allennlp.training import GradientDescentTrainer, TrainerCallback

from csdg_allennlp.display.history import CONFUSION, SNAPSHOTS
from csdg_allennlp.errors import InputError
from csdg_allennlp.graphs.files import open_output
from csdg_allennlp.graphs.sentence import Sentence
from csdg_allennlp.pipeline.spec import FIRST_TAG
from csdg_allennlp.plugin.engines import InstanceEngine
from csdg_allennlp.plugin.training.warm_start import row_namespaces

_READABLE_LENGTH = 12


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
        sentences = list(loader.reader.sentences(loader.data_path))
        if self._number is None:
            sentence = min(sentences, key=lambda one: abs(len(one.words) - _READABLE_LENGTH))
        elif 1 <= self._number <= len(sentences):
            sentence = sentences[self._number - 1]
        else:
            raise InputError(f"training_pictures: there is no sentence {self._number}")
        instance = InstanceEngine(trainer.model, loader.reader, 0).prepare(sentence)
        self._inputs = Batch([instance]).as_tensor_dict()
        self._sentence: Sentence = self._inputs.pop("sentences")[0]
        self._arcs = loader.reader.gold_arcs(sentence)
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
                for word, head, label in trainer.data_loader.reader.gold_arcs(gold):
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
        scores, as_dependent, as_head = model.scores(**move_to_device(self._inputs, model.device))
        words, heads = ([arc[side] for arc in self._arcs] for side in (0, 1))
        label_scores = model.label_scorer(as_dependent[0, words], as_head[0, heads])
        model.train()
        pos = {}
        if prefix := next((key for key, name in row_namespaces(model) if name == "pos"), None):
            table = next((w for key, w in model.named_parameters() if key.startswith(prefix)))
            pos = dict(zip(model.tags("pos")[FIRST_TAG:], table[FIRST_TAG:].tolist(), strict=True))
        snapshot = {
            "sentences": self._seen,
            "words": [word.form for word in self._sentence.words],
            "arcs": self._arcs,
            "arc_scores": scores[0].tolist(),
            "labels": model.labels,
            "label_scores": label_scores.tolist(),
            "pos": pos,
        }
        self._write(f"after_{self._seen}.json", snapshot)

    def _write(self, name: str, content: Any) -> None:
        with open_output(Path(self.serialization_dir, SNAPSHOTS, name)) as stream:
            json.dump(content, stream)
