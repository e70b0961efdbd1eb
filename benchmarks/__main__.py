import argparse
import tempfile
from pathlib import Path

from benchmarks import commands, comparisons, scale
from benchmarks.harness import Bench

SECTIONS = {
    "training": comparisons.training,
    "parsing": comparisons.parsing,
    "small": comparisons.small_models,
    "trees": comparisons.trees,
    "commands": commands.commands,
    "models": commands.model_commands,
    "finetune": commands.finetune,
    "server": commands.server,
    "knowledge-base": scale.knowledge_base,
    "million": scale.million_sentences,
}


def main() -> None:
    parser = argparse.ArgumentParser("benchmarks")
    parser.add_argument("--data", type=Path, required=True, help="holds semeval16/ and ud/")
    parser.add_argument("--only", nargs="+", choices=SECTIONS, default=list(SECTIONS))
    parser.add_argument(
        "--models",
        type=Path,
        help="holds paper.tar.gz and best.tar.gz; default: train each briefly",
    )
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(args.data.resolve(), Path(folder), args.models)
        for name in args.only:
            print(f"\n## {name}\n", flush=True)
            SECTIONS[name](bench)


main()
