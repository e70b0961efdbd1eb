"""`csdg parse` and `csdg serve`."""

import argparse
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TextIO

from csdg_allennlp.apps.bursts import bursts
from csdg_allennlp.apps.commands import options
from csdg_allennlp.apps.commands.paths import InputPath, expand_all, files_below
from csdg_allennlp.apps.writing import write_parsed
from csdg_allennlp.errors import InputError, require_extra
from csdg_allennlp.graphs.files import Line
from csdg_allennlp.graphs.outputs import file_identity, open_output
from csdg_allennlp.graphs.readers import Record
from csdg_allennlp.graphs.writers import WRITERS, format_by_suffix
from csdg_allennlp.pipeline.inputs import INPUT_FORMATS, file_records, input_records
from csdg_allennlp.pipeline.parser import Parser


def add_commands(commands: options.Commands) -> None:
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
        help="default: conll or jsonl where the suffix or first lines show it, else text",
    )
    parser.add_argument("--output", choices=WRITERS, help="default: by OUT's suffix, else conllu")
    parser.add_argument("-o", dest="out", help="a file, or a folder for one output for each FILE")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")
    options.add_model(parser)
    options.add_encoding(parser)

    parser = options.command(commands, "serve", serve)
    parser.add_argument("--host", default="127.0.0.1")
    parser.add_argument("--port", type=int, default=8000)
    options.add_model(parser)


def parse(args: argparse.Namespace) -> int:
    """Parse text, words or a corpus."""
    named, out = expand_all(args.files), args.out or ""
    if args.text is not None and named != ["-"]:
        raise InputError("give FILE or --text, not both")
    files = list(files_below(named))
    if not files:
        raise InputError("holds no files", named[0])
    is_folder = out.endswith(("/", os.sep)) or os.path.isdir(out)
    is_one_file = os.path.exists(out) or out == "-" or format_by_suffix(out)
    if is_folder or args.scheduler or (out and len(named) > 1 and not is_one_file):
        from csdg_allennlp.apps.folder_jobs import Formats, parse_to_folder

        if not out or "-" in named:
            raise InputError("a folder or cluster run needs FILE... and -o FOLDER")
        formats = Formats(args.input, args.output or "conllu", args.encoding)
        errors = parse_to_folder(files, Path(out), formats, options.recipe(args), args.scheduler)
    else:
        errors = _parse_to_stream(files, args)
    if errors:
        options.log(f"{errors:,} bad records were left out")
    return int(errors > 0)


def _parse_to_stream(files: list[str], args: argparse.Namespace) -> int:
    parser = options.parser(args)
    with open_output(args.out) as stream:
        if args.text is not None:
            lines = (Line("--text", *entry) for entry in enumerate(args.text.split("\n"), 1))
            parsed = parser.parse_records(input_records(lines, args.input))
        else:
            records = (
                one for path in files for one in file_records(path, args.input, args.encoding)
            )
            is_live = not all(file_identity(0 if path == "-" else path) for path in files)
            parsed = (
                _as_they_come(parser, records, stream) if is_live else parser.parse_records(records)
            )
        write = WRITERS[args.output or format_by_suffix(args.out) or "conllu"]
        return write_parsed(options.progress(parsed, "sentences"), stream, write, options.log)


def _as_they_come(parser: Parser, records: Iterable[Record], stream: TextIO) -> Iterator[Record]:
    for burst in bursts(records):
        yield from parser.parse_records(burst)
        stream.flush()


def serve(args: argparse.Namespace) -> None:
    """Serve a web page and a JSON API."""
    require_extra("serve", "csdg serve")
    import uvicorn

    from csdg_allennlp.apps.web._app import create_app

    uvicorn.run(create_app(options.parser(args)), host=args.host, port=args.port, access_log=False)
