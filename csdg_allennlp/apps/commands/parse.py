"""`csdg parse` and `csdg serve`."""

import argparse
import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from csdg_allennlp.apps.bursts import bursts
from csdg_allennlp.apps.commands import options
from csdg_allennlp.apps.commands.paths import InputPath, expand_all, files_below
from csdg_allennlp.doc.characters import is_han
from csdg_allennlp.errors import InputError, require_extra
from csdg_allennlp.formats.csv_rows import QUOTINGS
from csdg_allennlp.formats.format import Record
from csdg_allennlp.formats.lines import Line
from csdg_allennlp.formats.outputs import (
    file_identity,
    is_stream,
    open_packed_output,
)
from csdg_allennlp.formats.reading import Input
from csdg_allennlp.formats.registry import INPUT_FORMATS
from csdg_allennlp.jobs.earlier_outputs import note_output, without_earlier_outputs
from csdg_allennlp.jobs.reporting import log, progress
from csdg_allennlp.jobs.writing import OUTPUT_FORMATS, Output, refuse_foreign_suffix, suffix_of
from csdg_allennlp.pipeline.parser import Parser

if TYPE_CHECKING:
    from csdg_allennlp.jobs.cluster import Cluster
    from csdg_allennlp.jobs.job import Job


def add_commands(commands: options.Commands) -> None:
    """Declare `parse` and `serve`."""
    parser = options.command(commands, "parse", parse)
    parser.add_argument(
        "files",
        nargs="*",
        type=InputPath,
        default=[InputPath("-")],
        metavar="FILE",
        help="files or folders; default: standard input",
    )
    parser.add_argument("--text", help="parse this instead of a file")
    parser.add_argument(
        "--input",
        choices=INPUT_FORMATS,
        help="default: what the suffix or the first lines show, else text",
    )
    parser.add_argument("--text-field", metavar="NAME", help="of a table or of JSON records")
    parser.add_argument(
        "--fields",
        type=lambda names: tuple(filter(None, names.split(","))),
        metavar="NAME,...",
        help="the records' other fields to carry; default: all",
    )
    parser.add_argument(
        "--date-field", metavar="NAME", help="the records' date, which completes times such as 去年"
    )
    parser.add_argument(
        "--quoting", choices=QUOTINGS, help="whether quotes enclose a table's cells, or are text"
    )
    parser.add_argument(
        "--join-lines", action="store_true", help="join lines that were wrapped, as in a PDF"
    )
    parser.add_argument(
        "--keep-arcs", action="store_true", help="give heads only to the words that have none"
    )
    parser.add_argument(
        "--output",
        choices=OUTPUT_FORMATS,
        help="default: by OUT's suffix, else conllu, or in a terminal a view to read",
    )
    parser.add_argument("-o", dest="out", help="a file, or a folder for one output for each FILE")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")
    options.add_model(parser)
    options.add_encoding(parser)

    parser = options.command(commands, "serve", serve)
    parser.add_argument("--host", default="127.0.0.1")
    parser.add_argument("--port", type=int, default=8000)
    options.add_model(parser)


def parse(args: argparse.Namespace) -> int:
    """Parse text, records, words or a corpus."""
    from csdg_allennlp.jobs.cluster import connect
    from csdg_allennlp.jobs.folders import parse_to_folder
    from csdg_allennlp.jobs.job import Job

    named, out = expand_all(args.files), args.out or ""
    if args.text is not None and named != ["-"]:
        raise InputError("give FILE or --text, not both")
    if len(named) == 1 and _looks_like_text(named[0]):
        raise InputError("no such file; to parse these words, put --text before them", named[0])
    files = without_earlier_outputs(list(files_below(named)), named)
    if not files:
        raise InputError("holds no files", named[0])
    if not out.endswith(("/", os.sep)) and not os.path.isdir(out):
        refuse_foreign_suffix(out)
    is_one_file = not out or out == "-" or os.path.exists(out) or suffix_of(out)
    is_folder = out.endswith(("/", os.sep)) or os.path.isdir(out)
    is_folder = is_folder or (not is_one_file and (len(named) > 1 or args.scheduler))
    if is_folder and "-" in named:
        raise InputError("a folder run needs FILE...")
    reading = Input(
        args.input,
        args.encoding,
        args.text_field,
        args.join_lines,
        args.quoting,
        args.fields,
        args.date_field,
    )
    output = Output.chosen(args.output, None if is_folder else out)
    recipe = replace(options.recipe(args), keeps_arcs=args.keep_arcs)
    job = Job(reading, recipe.anywhere() if args.scheduler else recipe, output)
    with connect(args.scheduler, job) if args.scheduler else nullcontext() as cluster:
        if is_folder:
            errors = parse_to_folder(files, Path(out), job, cluster)
        else:
            errors = _parse_to_file(files, args, job, cluster)
            note_output(out, named)
    if errors:
        log(f"{errors:,} bad records were left out")
    return int(errors > 0)


def _looks_like_text(name: str) -> bool:
    is_chinese = any(map(is_han, name)) and not re.search(r"[/\\]|\.[A-Za-z]+$", name)
    return is_chinese and not os.path.lexists(name)


def _parsed_here(records: Iterable[Record], job: "Job", is_live: bool) -> Iterator[Record]:
    parser, groups = Parser(job.recipe.engine()), bursts(records) if is_live else [records]
    return (record for group in groups for record in parser.parse_records(group))


def _parse_to_file(
    files: list[str], args: argparse.Namespace, job: "Job", cluster: "Cluster | None"
) -> int:
    records = (record for path in files for record in job.input.file_records(path))
    is_live = args.text is None and not all(file_identity(0 if f == "-" else f) for f in files)
    if args.text is not None:
        lines = (Line("--text", *entry) for entry in enumerate(args.text.split("\n"), 1))
        records = (record for record in job.input.records(lines))
    if not args.out and not args.output and not cluster and sys.stdout.isatty():
        from csdg_allennlp.apps.terminal import show

        return show(_parsed_here(records, job, is_live))
    is_kept = bool(args.out) and not is_stream(args.out)
    parts = cluster and cluster.parts_for(Path(args.out) if is_kept else None)
    if parts:
        pieces = parts.pieces(records)
    else:
        pieces = job.output.pieces(_parsed_here(records, job, is_live))
    with open_packed_output(args.out) as file:
        shown = progress(pieces, "sentences")
        errors = job.output.write(shown, file, log, is_live and not is_kept)
    if parts:
        parts.remove()
    return errors


def serve(args: argparse.Namespace) -> None:
    """Serve a web page and a JSON API."""
    require_extra("serve", "csdg serve")
    import uvicorn

    from csdg_allennlp.apps.web._app import create_app

    uvicorn.run(create_app(options.parser(args)), host=args.host, port=args.port, access_log=False)
