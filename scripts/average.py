"""Averages a run's weights with the model that it started from: `average.py RUN START OUT`."""

import sys
from pathlib import Path

import torch
from allennlp.models.archival import archive_model

from csdg_allennlp.plugin.archives import open_model
from csdg_allennlp.plugin.training.warm_start import WarmStart


@torch.no_grad()
def average(run: Path, start: str, out: str) -> None:
    model, earlier = (open_model(run / "model.tar.gz") for _ in range(2))
    WarmStart(start)(earlier)  # the two may list their labels in different orders
    for own, other in zip(model.parameters(), earlier.parameters(), strict=True):
        own.lerp_(other, 0.5)
    torch.save(model.state_dict(), run / "averaged.th")
    archive_model(run, "averaged.th", out, include_in_archive=["assets"])


if __name__ == "__main__":
    folder, start, out = sys.argv[1:]
    average(Path(folder), start, out)
