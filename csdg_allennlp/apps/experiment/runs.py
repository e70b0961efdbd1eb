"""Training and measuring each run in a process of its own, skipping what is done."""

import json
import shutil
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from csdg_allennlp.apps.experiment.variants import apply_variant
from csdg_allennlp.apps.training import run_module, train_arguments
from csdg_allennlp.errors import InputError
from csdg_allennlp.formats.outputs import open_output
from csdg_allennlp.formats.reading import read_sentences
from csdg_allennlp.jobs.reporting import log
from csdg_allennlp.packages import included

Results = dict[str, list[dict[str, Any]]]  # each variant's results, by seed
_MEASURE = "csdg_allennlp.apps.experiment._measure"


@dataclass(frozen=True)
class Run:
    """One variant at one seed, with a folder of its own."""

    variant: str
    folder: Path
    config: dict[str, Any]
    tests: dict[str, str]
    packages: tuple[str, ...] = field(default_factory=included)

    def finish(self) -> dict[str, Any]:
        """Train and measure, unless that is done already, and return the results."""
        config, training = self.folder / "config.json", self.folder / "training"
        if not (self.folder / "trained").exists():
            log(f"training {self.folder}")
            with open_output(config) as stream:
                json.dump(self.config, stream, indent=2)
            # AllenNLP recovers from a checkpoint only. Anything less starts again.
            resumable = any(training.glob("training_state_*.th"))
            if not resumable and training.exists():
                shutil.rmtree(training)
            recover = ["--recover"] if resumable else []
            command = train_arguments(config, training, self.packages)
            run_module([*command, *recover], self.folder / "log.txt")
            (self.folder / "trained").touch()
            for checkpoint in training.glob("*.th"):
                checkpoint.unlink()  # the archive has the weights, and these are gigabytes
        result = self.folder / "result.json"
        if not result.exists() or json.loads(result.read_bytes())["files"] != self.tests:
            log(f"measuring {self.folder}")
            arguments = str(self.folder), json.dumps(self.tests), *self.packages
            run_module([_MEASURE, *arguments], self.folder / "log.txt")
        return json.loads(result.read_bytes())


def plan_runs(
    config_path: str,
    overrides: str,
    folder: Path,
    variants: Mapping[str, str | None],
    seeds: Sequence[int],
    tests: dict[str, str],
) -> list[Run]:
    """A run for each variant and seed. A bad config or test file is refused now."""
    from csdg_allennlp.plugin.configs import read_config, with_overrides

    base = read_config(config_path, overrides)
    if base.get("model", {}).get("type") != "csdg_parser":
        raise InputError("an experiment needs a csdg_parser", config_path)
    for path in tests.values():
        for _ in read_sentences(path, base["dataset_reader"].get("encoding")):
            pass  # a bad file should fail now, not after hours
    runs = []
    for seed in dict.fromkeys(seeds):
        for variant, own in variants.items():
            config = with_overrides(base, own or "{}", f"--variant {variant}")
            if own is None:
                apply_variant(config, variant)
            config.update(random_seed=seed, numpy_seed=seed, pytorch_seed=seed)
            run = Run(variant, folder / f"{variant}-{seed}", config, tests)
            earlier = run.folder / "config.json"
            has_progress = (run.folder / "trained").exists() or any(run.folder.glob("*/*.th"))
            if has_progress and json.loads(earlier.read_bytes()) != config:
                raise InputError(
                    "was trained with another config; use a new folder", str(run.folder)
                )
            runs.append(run)
    return runs


def run_all(runs: Sequence[Run], jobs: int) -> Results:
    """Finish the runs, `jobs` at a time, and return their results."""
    results: Results = {}
    with ThreadPoolExecutor(jobs) as pool:
        for run, result in zip(runs, pool.map(Run.finish, runs), strict=True):
            results.setdefault(run.variant, []).append(result)
    return results
