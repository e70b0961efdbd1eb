"""Prints the raw sentences that a teacher is to label: `choose_text.py DATA ROUND`.

A teacher is slow, so it gets sentences with character pairs that no chosen one has. No round
repeats another's, and none has a sentence of a dev file.
"""

import itertools
import random
import sys
from collections.abc import Iterator
from pathlib import Path

from csdg_allennlp.doc.sentence import Sentence
from csdg_allennlp.formats.reading import corpus_records

# Thousands of characters from each file of raw/, in each round.
SHARES = {
    "press": 900,
    "headlines": 150,
    "wikipedia": 160,
    "stories": 170,
    "reviews": 80,
    "prose": 50,
    "science": 50,
    "apps": 20,
    "law": 20,
}
LEAST_NEW, LONGEST = 0.12, 150
SHARED_RUN = 12  # characters in common with a dev sentence


def runs(text: str, length: int) -> set[str]:
    return {text[start : start + length] for start in range(max(len(text) - length, 0) + 1)}


def dev_runs(data: Path) -> set[str]:
    paths = [*data.glob("names/*.dev.*"), *data.glob("words/*.dev.*")]
    records = itertools.chain.from_iterable(map(corpus_records, paths))
    texts = (record.text for record in records if isinstance(record, Sentence))
    return {run for text in texts for run in runs(text, SHARED_RUN)}


def rounds(data: Path) -> Iterator[list[str]]:
    held_out, waiting = dev_runs(data), {}
    for name in SHARES:
        lines = (data / "raw" / f"{name}.txt").read_text(encoding="utf-8").split("\n")
        waiting[name] = [line for line in dict.fromkeys(lines) if 0 < len(line) <= LONGEST]
        random.Random(0).shuffle(waiting[name])
    while True:
        chosen: list[str] = []
        seen: set[str] = set()
        for name, thousands in SHARES.items():
            left, passed = 1000 * thousands, []
            while left > 0 and waiting[name]:
                line = waiting[name].pop()
                if len((pairs := runs(line, 2)) - seen) < LEAST_NEW * len(line):
                    passed.append(line)
                elif held_out.isdisjoint(runs(line, SHARED_RUN)):
                    chosen.append(line)
                    seen |= pairs
                    left -= len(line)
            waiting[name][:0] = passed
        random.Random(0).shuffle(chosen)
        yield chosen


if __name__ == "__main__":
    folder, number = sys.argv[1:]
    print(*next(itertools.islice(rounds(Path(folder)), int(number) - 1, None)), sep="\n")
