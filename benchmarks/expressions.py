"""The recall of times and sums of money: `python -m benchmarks.expressions DATA [MODEL]`.

events/finance.dev.jsonl lists only some of each sentence's, so it cannot give a precision.
"""

import json
import sys
from collections import Counter

import csdg_allennlp
from benchmarks.harness import header, lines_of, row


def main(data: str, *model: str) -> None:
    records = [json.loads(line) for line in lines_of(f"{data}/events/finance.dev.jsonl") if line]
    counts: Counter[tuple[str, str]] = Counter()
    documents = csdg_allennlp.load(*model).pipe(record["text"] for record in records)
    for record, document in zip(records, documents, strict=True):
        found = [
            (one.offset + start, one.offset + end, kind)
            for one in document
            for start, end, kind in one.names or ()
        ]
        for kind in "time", "money":
            for start, end in record[kind]:
                counts[kind, "listed"] += 1
                counts[kind, "exact"] += (start, end, kind) in found
                counts[kind, "touched"] += any(
                    a < end and start < b and k == kind for a, b, k in found
                )
    header("Type", "Listed", "Found exactly, %", "Found at least in part, %")
    for kind in "time", "money":
        listed = counts[kind, "listed"]
        row(
            kind,
            listed,
            *(f"{100 * counts[kind, how] / listed:.1f}" for how in ("exact", "touched")),
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
