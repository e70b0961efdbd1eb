"""Running each measurement in a process of its own, with its peak memory."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from csdg_allennlp import Sentence
from csdg_allennlp.formats.lines import read_lines
from csdg_allennlp.formats.reading import read_sentences
from csdg_allennlp.jobs.writing import Output, suffix_of

ROOT = Path(__file__).parent.parent
CSDG, ALLENNLP = (sys.executable, "-m", "csdg_allennlp"), (sys.executable, "-m", "allennlp")
_BASELINES = ROOT / ".venv" / "baselines"
WITH_BASELINES = {"PYTHONPATH": str(_BASELINES), "NLTK_DATA": str(_BASELINES / "nltk_data")}
PEER_FOLDERS = [ROOT / ".venv" / name for name in ("peers", "spacy-model")]
WITH_PEERS = {"PYTHONPATH": os.pathsep.join(map(str, PEER_FOLDERS))}


class Cost(NamedTuple):
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:,.0f} MB"


def seconds(job: Callable[[], object]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def lines_of(path: str) -> list[str]:
    return [line.text for line in read_lines(path)]


def row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def header(*cells: str) -> None:
    row(*cells)
    row(*["---"] * len(cells))


@dataclass
class Bench:
    data: Path
    work: Path
    models: Path | None

    def run(self, *command: object, env: dict[str, str] | None = None) -> Cost:
        log, start = self.work / "log", time.perf_counter()
        with log.open("w") as output:
            process = subprocess.Popen(
                list(map(str, command)), stdout=output, stderr=output, env=os.environ | (env or {})
            )
            _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"{command} failed:\n{log.read_text()[-3000:]}")
        return Cost(time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e6)

    def probe(self, name: str, *arguments: object, env: dict[str, str] | None = None) -> Cost:
        """Run a function of `probes`, which times itself so as to leave loading out."""
        result = self.work / "seconds"
        cost = self.run(
            sys.executable, "-m", "benchmarks.probes", result, name, *arguments, env=env
        )
        return cost._replace(seconds=float(result.read_text()))

    def semeval(self, split: str) -> list[Sentence]:
        paths = (self.data / "semeval16" / f"{domain}.{split}.conll" for domain in ("news", "text"))
        return [sentence for path in paths for sentence in read_sentences(path)]

    def write(self, name: str, sentences: Iterable[Sentence]) -> Path:
        """In the format of the name's suffix, or as one text a line."""
        path = self.work / name
        with path.open("wb") as file:
            if suffix_of(name):
                output = Output.chosen(None, name)
                output.write(output.pieces(sentences), file, sys.exit)
            else:
                file.writelines(f"{sentence.text}\n".encode() for sentence in sentences)
        return path

    def train(self, name: str, config: Path, overrides: dict, env: dict | None = None) -> Cost:
        """One epoch unless overridden, without validation, loading or saving."""
        folder = self.work / name
        overrides = {"trainer.num_epochs": 1} | overrides
        overrides |= {
            "validation_data_path": None,
            "trainer.validation_metric": "-loss",
            "trainer.callbacks": [],
            "trainer.checkpointer": {"save_completed_epochs": False},
        }
        cost = self.run(
            *ALLENNLP, "train", config, "-s", folder, "-o", json.dumps(overrides), env=env
        )
        duration = json.loads((folder / "metrics.json").read_text())["training_duration"]
        hours, minutes, seconds = map(float, duration.split(":"))
        return cost._replace(seconds=3600 * hours + 60 * minutes + seconds)
