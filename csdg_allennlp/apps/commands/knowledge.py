"""`csdg kb build` and `csdg annotate`."""

import argparse
import os
from collections.abc import Iterator

from csdg_allennlp.apps.commands import options
from csdg_allennlp.apps.commands.paths import InputPath, expand
from csdg_allennlp.errors import require_extra
from csdg_allennlp.formats.lines import read_lines
from csdg_allennlp.formats.name_lists import Report
from csdg_allennlp.formats.outputs import open_output
from csdg_allennlp.jobs.reporting import log, progress
from csdg_allennlp.knowledge import sources
from csdg_allennlp.knowledge.annotator import MODES, Annotator
from csdg_allennlp.knowledge.corpus import annotate_lines
from csdg_allennlp.knowledge.index import UNTYPED, KnowledgeIndex, write_index
from csdg_allennlp.knowledge.user_names import index_or_list


class _Source(InputPath):
    """FILE or FILE=TYPE."""

    def _parts(self) -> tuple[str, str | None]:
        path, _, kind = self.rpartition("=")
        return (self, None) if not path or os.path.exists(self) else (path, kind)

    def files(self) -> list[str]:
        return expand(self._parts()[0])

    def kind(self) -> str:
        kind = self._parts()[1]
        return UNTYPED if kind is None else sources.check_category(kind, self)


def add_commands(commands: options.Commands) -> None:
    """Declare `kb build` and `annotate`."""
    kb = commands.add_parser("kb", help="Index a knowledge base.")
    parser = options.command(kb.add_subparsers(required=True, metavar="COMMAND"), "build", build)
    parser.add_argument(
        "sources",
        nargs="+",
        type=_Source,
        metavar="SOURCE",
        help="FILE, or FILE=TYPE to type its untyped names",
    )
    parser.add_argument("-o", dest="out", metavar="INDEX", required=True)
    parser.add_argument(
        "--mapping", type=InputPath, metavar="FILE", help="lines of your category<TAB>its type"
    )
    parser.add_argument(
        "--only-categories",
        action="store_true",
        help='make a list\'s types outside the 18 "others"',
    )
    options.add_encoding(parser)

    parser = options.command(commands, "annotate", annotate)
    options.add_file_in_and_out(parser)
    parser.add_argument("--kb", type=InputPath, required=True, help="an index or a list")
    parser.add_argument("--typer", type=InputPath, metavar="ARCHIVE", help="a trained entity_typer")
    parser.add_argument(
        "--mode",
        choices=MODES,
        help="where types come from; mixed asks the typer only about untyped or ambiguous names",
    )
    options.add_cuda_device(parser)
    options.add_packages(parser)


def build(args: argparse.Namespace) -> None:
    """Index OwnThink's triples, and lists of names with types, counts or neither."""
    mapping = sources.read_mapping(args.mapping, args.encoding) if args.mapping else {}
    report = Report()
    typed = [(path, source.kind()) for source in args.sources for path in source.files()]

    def entries() -> Iterator[tuple[str, str]]:
        for path, kind in typed:
            lines = progress(read_lines(path, args.encoding), "rows")
            yield from sources.source_entries(
                lines, mapping, report, kind, only_categories=args.only_categories
            )

    try:
        log(f"wrote {write_index(entries(), args.out):,} entries to {args.out}")
    finally:
        for line in report.lines():
            log(line)


def annotate(args: argparse.Namespace) -> None:
    """Give a corpus's words their BIO knowledge tags: column 6 in CoNLL."""
    index, typer = KnowledgeIndex(index_or_list(args.kb)), None
    if args.typer:
        require_extra("train", "--typer")
        from csdg_allennlp.plugin.archives import open_archive
        from csdg_allennlp.plugin.typers import typer_for

        typer = typer_for(*open_archive(args.typer, args.cuda_device))
    annotator = Annotator(index, typer, args.mode)
    with open_output(args.out) as stream:
        lines = progress(read_lines(args.file, args.encoding), "rows")
        stream.writelines(annotate_lines(lines, annotator))
