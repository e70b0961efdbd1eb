"""Running `allennlp train` from a command of ours, and the files that it needs."""

import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib import resources
from pathlib import Path

from csdg_allennlp.errors import InputError

# Torch then asks Linux for huge pages, and spends less of each step on page faults.
_ENVIRONMENT = {"THP_MEM_ALLOC_ENABLE": "1"}


def copy_configs(target: Path, *folders: str, overwrite: bool = False) -> None:
    """Copy shipped folders, and name the plugin for the `allennlp` commands run there."""
    package = Path(str(resources.files("csdg_allennlp")))
    for name in folders:
        # Inside the package in a wheel, and beside it in a checkout.
        packaged = package / f"_{name}"
        source = packaged if packaged.exists() else package.parent / name
        for path in sorted(source.rglob("*")):
            copy = target / name / path.relative_to(source)
            if path.is_file() and (overwrite or not copy.exists()):
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, copy)
    if not (plugins := target / ".allennlp_plugins").exists():
        plugins.write_text("csdg_allennlp.plugin\n")


def train_arguments(config: Path, folder: Path, packages: Sequence[str]) -> list[str]:
    """The arguments of `python -m` that train a config into a folder."""
    plugin = [f"--include-package={name}" for name in ("csdg_allennlp.plugin", *packages)]
    return ["allennlp", "train", str(config), "-s", str(folder), "--file-friendly-logging", *plugin]


def run_module(
    arguments: Sequence[str], log: Path, every_second: Callable[[], None] = lambda: None
) -> None:
    """Run `python -m` with its output added to `log`. It does not outlive this call."""
    command, environment = [sys.executable, "-m", *arguments], _ENVIRONMENT | os.environ
    with (
        log.open("ab") as output,
        subprocess.Popen(command, stdout=output, stderr=output, env=environment) as process,
    ):
        try:
            while process.returncode is None:
                with suppress(subprocess.TimeoutExpired):
                    process.wait(1)
                every_second()
        finally:
            process.kill()
    if process.returncode:
        last = log.read_text(encoding="utf-8", errors="replace").strip().rpartition("\n")[2]
        raise InputError(f"the run failed: {last}", str(log))
