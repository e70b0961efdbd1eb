"""Prints raw sentences for the teacher to label: `choose_text.py DATA NAME THOUSANDS`.

It takes that many thousand characters of raw/NAME.txt. A teacher is slow, so it gets sentences with
character pairs that no chosen one has, and more than their share of those that deny something.
None is in modern/, and none shares a long run of characters with a dev file.
"""

import json
import random
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from csdg_allennlp.frames.modal_words import COMPLEMENTS, NEGATIVE

LEAST_NEW, LONGEST = 0.1, 120
SHARED_RUN = 12  # characters in common with a dev sentence
DENYING_SHARE = 0.2
DENIES = re.compile("|".join([*NEGATIVE, *(v for v, own in COMPLEMENTS.items() if own.is_denied)]))


def runs(text: str, length: int) -> set[str]:
    return {text[start : start + length] for start in range(max(len(text) - length, 0) + 1)}


def texts_of(path: Path) -> Iterator[str]:
    for line in filter(str.strip, path.read_text(encoding="utf-8").split("\n")):
        yield json.loads(line)["text"] if path.suffix == ".jsonl" else line.replace(" ", "")


def chosen(data: Path, name: str, characters: int) -> list[str]:
    dev_texts = (text for path in data.glob("*/*dev.[jt]*") for text in texts_of(path))
    held_out = {run for text in dev_texts for run in runs(text, SHARED_RUN)}
    labelled = set(texts_of(data / "modern" / "train.jsonl"))
    lines = dict.fromkeys((data / "raw" / f"{name}.txt").read_text(encoding="utf-8").split("\n"))
    waiting = [line for line in lines if 0 < len(line) <= LONGEST and line not in labelled]
    random.Random(0).shuffle(waiting)
    taken: list[str] = []
    seen: set[str] = set()
    size = 0
    for lines, most in (filter(DENIES.search, waiting), DENYING_SHARE), (waiting, 1):
        for line in lines:
            if size >= most * characters:
                break
            is_new = len((pairs := runs(line, 2)) - seen) >= LEAST_NEW * len(line)
            if is_new and held_out.isdisjoint(runs(line, SHARED_RUN)):
                taken.append(line)
                seen |= pairs
                size += len(line)
    return taken


if __name__ == "__main__":
    folder, file_name, thousands = sys.argv[1:]
    print(*chosen(Path(folder), file_name, 1000 * int(thousands)), sep="\n")
