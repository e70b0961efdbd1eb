"""`csdg parse` and `csdg serve`."""

import argparse
import os
from pathlib import Path

from csdg_allennlp import load
from csdg_allennlp.apps.commands import options
from csdg_allennlp.errors import InputError, require_extra
from csdg_allennlp.graphs.files import Line, open_output, read_lines
from csdg_allennlp.graphs.writers import WRITERS
from csdg_allennlp.pipeline.inputs import INPUT_FORMATS, input_records


def add_commands(commands: options.Commands) -> None:
    parser = options.command(commands, "parse", parse)
    parser.add_argument("files", nargs="*", metavar="FILE", help="default: standard input")
    parser.add_argument("--text", help="parse this instead of a file")
    parser.add_argument(
        "--input",
        choices=INPUT_FORMATS,
        help="default: conll or jsonl where the suffix or first line shows it, else text",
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
    from csdg_allennlp.apps.file_jobs import parse_to_folder, write_parsed

    if args.text is not None and args.files:
        raise InputError("give FILE or --text, not both")
    out = args.out or ""
    to_folder = out.endswith(("/", os.sep)) or os.path.isdir(out)
    if to_folder or args.scheduler or (out and len(args.files) > 1):
        if not out or not args.files:
            raise InputError("a folder or cluster run needs FILE... and -o FOLDER")
        formats = args.input, args.output or "conllu", args.encoding
        model = options.model_options(args)
        errors = parse_to_folder(args.files, Path(out), *formats, model, args.scheduler)
    else:
        suffix = Path(out).suffix[1:]
        output = args.output or (suffix if suffix in WRITERS else "conllu")
        if args.text is None:
            records = (
                record
                for path in args.files or ["-"]
                for record in input_records(read_lines(path, args.encoding), args.input, path)
            )
        else:
            lines = (Line("--text", *entry) for entry in enumerate(args.text.split("\n"), 1))
            records = (record for record in input_records(lines, args.input))
        parser = load(**options.model_options(args))
        with open_output(args.out) as stream:
            parsed = options.progress(parser.parse_records(records), "sentences")
            errors = write_parsed(parsed, stream, WRITERS[output], options.log)
            if errors and out and os.path.realpath(out) in map(os.path.realpath, args.files):
                raise InputError("left as it was, since bad records would be lost", args.out)
    if errors:
        options.log(f"{errors:,} bad records were left out")
    return int(errors > 0)


def serve(args: argparse.Namespace) -> None:
    """Serve a web page and a JSON API."""
    require_extra("serve", "csdg serve")
    import uvicorn

    from csdg_allennlp.apps.web._app import create_app

    app = create_app(load(**options.model_options(args)))
    uvicorn.run(app, host=args.host, port=args.port, access_log=False)
