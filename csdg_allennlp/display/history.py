"""What a training run leaves behind to plot."""

import json
from pathlib import Path
from typing import Any

SNAPSHOTS, CONFUSION = "pictures", "confusion.json"


def _numbered(folder: Path, prefix: str) -> list[dict[str, Any]]:
    paths = {int(path.stem.removeprefix(prefix)): path for path in folder.glob(f"{prefix}*.json")}
    return [json.loads(paths[number].read_bytes()) for number in sorted(paths)]


def epoch_metrics(run: Path) -> list[dict[str, Any]]:
    """The metrics that AllenNLP wrote after each epoch, in order."""
    return _numbered(run, "metrics_epoch_")


def snapshots(run: Path) -> list[dict[str, Any]]:
    """What the `training_pictures` callback recorded, in order."""
    return _numbered(run / SNAPSHOTS, "after_")
