"""Fine-tuning from start to end, in a work folder beside the new bundle."""

import math
import os
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from csdg_allennlp import load
from csdg_allennlp.apps.finetune.checks import findings
from csdg_allennlp.apps.finetune.config import (
    batch_tokens,
    config_text,
    default_epochs,
    validation_metrics,
)
from csdg_allennlp.apps.finetune.data import Corpus
from csdg_allennlp.apps.finetune.earlier import earlier_names, refuse_forgetting, work_folder
from csdg_allennlp.apps.finetune.rehearsal import INVENTED_TYPES, rehearsal
from csdg_allennlp.apps.finetune.report import report
from csdg_allennlp.apps.training import copy_configs, run_module, train_arguments
from csdg_allennlp.doc.characters import is_punctuation
from csdg_allennlp.doc.sentence import Sentence, marked_types
from csdg_allennlp.errors import InputError
from csdg_allennlp.formats.outputs import is_stream, open_output
from csdg_allennlp.jobs.reporting import log
from csdg_allennlp.packages import included
from csdg_allennlp.pipeline.graph_engine import GraphEngine
from csdg_allennlp.scoring.calibration import FEWEST_OUTCOMES

_REHEARSED_SHARE, _MOST_REHEARSED = 0.3, 60_000  # of the corpora, and in characters
_SCORED_CHARACTERS = 5000  # of invented sentences, to tell what became of names


def _engine(model: str | Path) -> GraphEngine:
    engine = load(model).engine
    if not isinstance(engine, GraphEngine):
        cause = "only a csdg_parser over pretrained_transformer_last_subword can be fine-tuned"
        raise InputError(cause, os.fspath(model))
    return engine


def check_paths(out: Path, inputs: Sequence[Path]) -> None:
    """Refuse a bundle that is no file, and an input inside the work folder."""
    if is_stream(os.fspath(out)):
        raise InputError("name a file for the new model", os.fspath(out))
    for path in inputs:
        if path.resolve().is_relative_to(work_folder(out).resolve()):
            raise InputError("would be replaced by this run; give -o another name", os.fspath(path))


def finetune(
    model: Path,
    train: Sequence[Corpus],
    dev: Sequence[Corpus],
    out: Path,
    epochs: int | None,
    cuda_device: int,
    forgotten: Iterable[str] = (),
) -> str:
    """Train from `model` and write the bundle `out`. Return tables of scores.

    The model keeps every type of name that it has, but for the `forgotten` ones.
    """
    from csdg_allennlp.plugin.archives import stored_config
    from csdg_allennlp.plugin.configs import with_files_from
    from csdg_allennlp.plugin.export.bundles import export_archive

    start, work, engine = str(model.resolve()), work_folder(out).resolve(), _engine(model)
    stored = with_files_from(start, stored_config(start))
    spec = engine.steps.model.spec
    sentences, held = ([s for one in side for s in one.sentences] for side in (train, dev))
    epochs = epochs or default_epochs(len(sentences))
    for line in findings(sentences, spec):
        log(line)
    at_risk = spec.name_types - INVENTED_TYPES - marked_types(sentences) - set(forgotten)
    earlier, earlier_dev = (earlier_names(model, at_risk, part) for part in ("train", "dev"))
    refuse_forgetting(model, at_risk - earlier.entity_types)
    copy_configs(work, "training_configs", overwrite=True)
    for stale in [*work.glob("train-*.jsonl"), *work.glob("dev-*.jsonl")]:
        stale.unlink()  # the next fine-tuning would take them for this one's
    paths: list[Any] = [
        corpus.taught_by(engine).write(work / f"train-{number}.jsonl")
        for number, corpus in enumerate(train, 1)
    ]
    paths += _rehearsal_paths(engine, train, epochs, work)
    if earlier.sentences:
        share = min(_size(sentences) / _size(earlier.sentences), 1)
        paths.append({"path": earlier.write(work / "train-earlier.jsonl"), "weight": share})
    if earlier_dev.sentences:
        earlier_dev.write(work / "dev-earlier.jsonl")
    with open_output(config := work / "config.jsonnet") as stream:
        text = config_text(
            stored,
            start=start,
            epochs=epochs,
            batch_tokens=batch_tokens(sentences),
            metrics=validation_metrics(sentences, held, spec),
            train=paths,
            dev=[corpus.write(work / f"dev-{n}.jsonl") for n, corpus in enumerate(dev, 1)],
            cuda_device=cuda_device,
        )
        stream.write(text)
    log(f"training {config} on {len(sentences):,} sentences, with {len(held):,} for validation")
    _train(config, work / "run", epochs)
    sample = _calibration_sample(held, sentences)
    export_archive(work / "run" / "model.tar.gz", out, quantized=True, dev=sample, start=spec)
    log(f"wrote {out}")
    # Another seed, so that these are not the sentences that it has rehearsed.
    invented = rehearsal(engine, _SCORED_CHARACTERS, seed=1) if spec.name_types else []
    corpora = earlier_dev, Corpus(invented, marked_types(invented) & INVENTED_TYPES)
    return report((engine, _engine(out)), dev, *corpora)


def _size(sentences: Iterable[Sentence]) -> int:
    return sum(len(sentence.text) for sentence in sentences)


def _calibration_sample(dev: Sequence[Sentence], train: Sequence[Sentence]) -> list[Sentence]:
    """The dev sentences, and as many training graphs as it takes to have arcs enough."""

    def arcs(sentence: Sentence) -> int:
        return sum(bool(word.heads) and not is_punctuation(word.form) for word in sentence.words)

    sample, count = list(dev), sum(map(arcs, dev))
    for sentence in train:
        if count < FEWEST_OUTCOMES and sentence.has_arcs:
            sample.append(sentence)
            count += arcs(sentence)
    if len(sample) > len(dev):
        cause = f"the dev sentences have under {FEWEST_OUTCOMES} arcs"
        log(f"{cause}, so confidence is calibrated on training sentences too, and will be high")
    return sample


def _rehearsal_paths(
    engine: GraphEngine, train: Sequence[Corpus], epochs: int, work: Path
) -> list[dict[str, Any]]:
    """The data path of a rehearsal of names, if one is needed.

    It is not where the corpora mark one of the model's types: the user's habits then apply.
    """
    own_types = engine.steps.model.spec.name_types
    if not own_types or any(own_types & INVENTED_TYPES & one.entity_types for one in train):
        return []
    size = sum(_size(corpus.sentences) for corpus in train)
    in_an_epoch = math.ceil(_REHEARSED_SHARE * size)
    in_all = min(in_an_epoch * epochs, _MOST_REHEARSED)
    sentences = rehearsal(engine, in_all)
    path = Corpus(sentences, marked_types(sentences)).write(work / "rehearsal.jsonl")
    return [{"path": path, "weight": round(in_an_epoch / in_all, 3)}]


def _train(config: Path, folder: Path, epochs: int) -> None:
    shown = 0

    def show_progress() -> None:
        nonlocal shown
        done = len(list(folder.glob("metrics_epoch_*.json")))
        if done > shown:
            log(f"epoch {(shown := done)} of {epochs}")

    if folder.exists():
        shutil.rmtree(folder)
    command = train_arguments(config, folder, included())
    run_module(command, folder.with_name("log.txt"), show_progress)
    for checkpoint in folder.glob("*.th"):
        checkpoint.unlink()  # the archive has the weights
