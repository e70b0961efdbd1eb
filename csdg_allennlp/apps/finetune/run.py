"""Fine-tuning from start to end, in a work folder beside the new bundle."""

import math
import os
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from csdg_allennlp import load
from csdg_allennlp.apps.finetune.config import (
    batch_tokens,
    config_text,
    default_epochs,
    validation_metrics,
)
from csdg_allennlp.apps.finetune.data import Corpus, scores
from csdg_allennlp.apps.finetune.rehearsal import rehearsal
from csdg_allennlp.apps.training import copy_configs, run_module, train_arguments
from csdg_allennlp.doc.sentence import marked_types
from csdg_allennlp.errors import InputError
from csdg_allennlp.formats.outputs import is_stream, open_output
from csdg_allennlp.jobs.reporting import log
from csdg_allennlp.pipeline.graph_engine import GraphEngine

_REHEARSED_SHARE, _MOST_REHEARSED = 0.3, 60_000  # of the corpora, and in characters
_TITLES = {
    "LF": "LF, given words",
    "UF": "UF, given words",
    "raw_LF": "LF from raw text",
    "words": "Word F1",
    "POS": "POS F1",
    "entities": "Entity F1",
    "predicates": "Predicate F1",
    "negated": "Negation F1",
    "modality": "Modality F1",
    "roles": "Core role F1",
}


def _engine(model: str | Path) -> GraphEngine:
    engine = load(model).engine
    if not isinstance(engine, GraphEngine):
        cause = "only a csdg_parser over pretrained_transformer_last_subword can be fine-tuned"
        raise InputError(cause, os.fspath(model))
    return engine


def work_folder(out: Path) -> Path:
    """The folder beside a new bundle that holds its config, data and log."""
    return out.with_name(f"{out.name}.training")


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
) -> str:
    """Train from `model` and write the bundle `out`. Return a table of the dev scores."""
    from csdg_allennlp.plugin.archives import stored_config
    from csdg_allennlp.plugin.configs import with_files_from
    from csdg_allennlp.plugin.export.bundles import export_archive

    start, work, engine = str(model.resolve()), work_folder(out).resolve(), _engine(model)
    stored = with_files_from(start, stored_config(start))
    before = scores(engine, dev)
    sentences, held = ([s for one in side for s in one.sentences] for side in (train, dev))
    epochs = epochs or default_epochs(len(sentences))
    copy_configs(work, "training_configs", overwrite=True)
    paths: list[Any] = [
        corpus.taught_by(engine).write(work / f"train-{number}.jsonl")
        for number, corpus in enumerate(train, 1)
    ]
    paths += _rehearsal_paths(engine, train, epochs, work)
    with open_output(config := work / "config.jsonnet") as stream:
        text = config_text(
            stored,
            start=start,
            epochs=epochs,
            batch_tokens=batch_tokens(sentences),
            metrics=validation_metrics(sentences, held, engine.steps.model.spec),
            train=paths,
            dev=[corpus.write(work / f"dev-{n}.jsonl") for n, corpus in enumerate(dev, 1)],
            cuda_device=cuda_device,
        )
        stream.write(text)
    log(f"training {config} on {len(sentences):,} sentences, with {len(held):,} for validation")
    _train(config, work / "run", epochs)
    archive, kept_line = work / "run" / "model.tar.gz", engine.steps.model.spec.role_calibration
    export_archive(archive, out, quantized=True, dev=held, role_calibration=kept_line)
    log(f"wrote {out}")
    return _table(before, scores(_engine(out), dev))


def _rehearsal_paths(
    engine: GraphEngine, train: Sequence[Corpus], epochs: int, work: Path
) -> list[dict[str, Any]]:
    """The data path of a rehearsal of names, if one is needed.

    It is not where the corpora mark one of the model's types: the user's habits then apply.
    """
    own_types = engine.steps.model.spec.name_types
    if not own_types or any(own_types & corpus.entity_types for corpus in train):
        return []
    size = sum(len(one.text) for corpus in train for one in corpus.sentences)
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
    run_module(train_arguments(config, folder), folder.with_name("log.txt"), show_progress)
    for checkpoint in folder.glob("*.th"):
        checkpoint.unlink()  # the archive has the weights


def _table(before: dict[str, float], after: dict[str, float]) -> str:
    rows = [f"{'Dev':<18}{'before':>7}{'after':>7}"]
    for key, title in _TITLES.items():
        if key in after:
            old = f"{before[key]:.2f}" if key in before else "-"
            rows.append(f"{title:<18}{old:>7}{after[key]:7.2f}")
    return "\n".join(rows)
