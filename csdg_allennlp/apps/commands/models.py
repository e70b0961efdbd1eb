"""`csdg export`, `csdg experiment` and `csdg init`."""

import argparse
from pathlib import Path

from csdg_allennlp.apps.commands import options
from csdg_allennlp.apps.commands.paths import InputPath, expand_all
from csdg_allennlp.apps.experiment.variants import VARIANTS, chosen_variants
from csdg_allennlp.apps.training import copy_configs
from csdg_allennlp.errors import InputError, require_extra
from csdg_allennlp.formats.reading import read_sentences
from csdg_allennlp.jobs.reporting import log


def add_commands(commands: options.Commands) -> None:
    """Declare `export`, `experiment` and `init`."""
    parser = options.command(commands, "export", export)
    parser.add_argument("archive", type=InputPath, metavar="ARCHIVE")
    parser.add_argument("-o", dest="out", metavar="BUNDLE", required=True)
    parser.add_argument(
        "--precision", choices=("int8", "fp32"), default="int8", help="default: int8"
    )
    parser.add_argument(
        "--dev", nargs="+", type=InputPath, default=[], help="graphs to calibrate confidence on"
    )
    parser.add_argument(
        "--events-dev",
        nargs="+",
        type=InputPath,
        default=[],
        help="events to calibrate understood roles on; default: those of --dev",
    )
    options.add_packages(parser)

    parser = options.command(commands, "experiment", experiment)
    parser.add_argument("config", metavar="CONFIG")
    parser.add_argument("-o", dest="out", metavar="DIR", required=True, help="rerun to resume")
    parser.add_argument(
        "--test", nargs="+", metavar="DOMAIN=FILE", required=True, help="the table's gold files"
    )
    parser.add_argument("--seeds", nargs="+", type=int, default=[1, 2, 3])
    parser.add_argument(
        "--variants", nargs="+", choices=VARIANTS, help="the paper's; default: all four"
    )
    parser.add_argument(
        "--variant",
        nargs=2,
        action="append",
        default=[],
        metavar=("NAME", "OVERRIDES"),
        help="a variant of your own, in place of the default ones; repeatable",
    )
    parser.add_argument(
        "--compare",
        nargs=2,
        metavar="VARIANT",
        help="for the bootstrap; default: each against the first",
    )
    parser.add_argument("--overrides", default="{}", help="as for allennlp train")
    parser.add_argument("--jobs", type=options.positive, default=1, help="runs at once")
    options.add_packages(parser)

    parser = options.command(commands, "init", init)
    parser.add_argument("folder", metavar="DIR")


def export(args: argparse.Namespace) -> None:
    """Turn a csdg_parser archive into a bundle that runs without torch."""
    require_extra("train", "csdg export")
    from csdg_allennlp.plugin.export.bundles import export_archive

    dev, events_dev = (
        [sentence for path in expand_all(paths) for sentence in read_sentences(path)]
        for paths in (args.dev, args.events_dev)
    )
    size = export_archive(args.archive, args.out, args.precision == "int8", dev, events_dev)
    log(f"wrote {args.out}, {size / 1e6:.1f} MB")


def experiment(args: argparse.Namespace) -> None:
    """Train a config over seeds and variants, and print the paper's Table 3."""
    require_extra("train", "csdg experiment")
    from csdg_allennlp.apps.experiment.report import report
    from csdg_allennlp.apps.experiment.runs import plan_runs, run_all

    variants = chosen_variants(args.variants, args.variant)
    if not set(args.compare or ()) <= variants.keys():
        raise InputError(f"--compare takes two of the variants: {', '.join(variants)}")
    tests: dict[str, str] = {}
    for entry in args.test:
        domain, _, path = entry.rpartition("=")
        if tests.setdefault(domain or Path(path).name, path) != path:
            raise InputError("two test files have one name; give DOMAIN=FILE", path)
    runs = plan_runs(args.config, args.overrides, Path(args.out), variants, args.seeds, tests)
    print(report(run_all(runs, args.jobs), args.compare))


def init(args: argparse.Namespace) -> None:
    """Copy the training configs and fixtures into a folder. Files that exist are kept."""
    copy_configs(target := Path(args.folder), "training_configs", "fixtures")
    log(f"next: cd {target} && allennlp train fixtures/tiny.jsonnet -s out/tiny")
