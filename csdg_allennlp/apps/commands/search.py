"""`csdg search`."""

import argparse

from csdg_allennlp.apps.commands import options
from csdg_allennlp.apps.commands.paths import InputPath, expand_all, files_below
from csdg_allennlp.apps.search import CONDITIONS, Search
from csdg_allennlp.display.relations import explain, label_in_any_case
from csdg_allennlp.formats.outputs import open_output, open_packed_output
from csdg_allennlp.formats.reading import read_sentences
from csdg_allennlp.formats.tables import block_of
from csdg_allennlp.jobs.reporting import log
from csdg_allennlp.jobs.writing import Output, Piece, suffix_of

_HELP = {
    "head": "the head or predicate",
    "head_pos": "its POS tag",
    "word": "the dependent; for a role, its head word or whole phrase",
    "pos": "its POS tag",
    "label": "the arc's or role's label",
    "entity": "the dependent's entity type",
}


def add_commands(commands: options.Commands) -> None:
    """Declare `search`."""
    parser = options.command(commands, "search", search)
    parser.add_argument("files", nargs="+", type=InputPath, metavar="FILE", help="parsed already")
    for name in CONDITIONS:
        parser.add_argument(f"--{name.replace('_', '-')}", action="append", help=_HELP[name])
    parser.add_argument("--roles", action="store_true", help="search the frames, not the arcs")
    parser.add_argument(
        "--output",
        choices=("context", "counts", "table", "diagrams"),
        help="default: by OUT's suffix, else context",
    )
    parser.add_argument("-o", dest="out", help="default: standard output")
    options.add_encoding(parser)


def search(args: argparse.Namespace) -> None:
    """Find arcs or roles by word, tag, label and entity type. Repeat an option for alternatives."""
    conditions = {name: values for name in CONDITIONS if (values := getattr(args, name))}
    query = Search("roles" if args.roles else "arcs", conditions)
    for label in args.label or ():
        if not explain(label) and (meant := label_in_any_case(label)):
            log(f"labels are case-sensitive; did you mean --label {meant}?")
    paths = files_below(expand_all(args.files))
    matches = query.matches(one for path in paths for one in read_sentences(path, args.encoding))
    is_page = (args.out or "").lower().endswith((".html", ".htm"))
    kind = args.output or ("diagrams" if is_page else "table" if suffix_of(args.out) else "context")
    if kind == "table":
        pieces = (Piece(block_of(one, rows)) for one, rows in matches)
        with open_packed_output(args.out) as file:
            Output.chosen(query.table, args.out).write(pieces, file, log)
        return
    with open_output(args.out) as stream:
        if kind == "diagrams":
            from csdg_allennlp.display.diagram import draw_page

            stream.writelines(draw_page((sentence, None) for sentence, _ in matches))
        else:
            stream.writelines((query.counted if kind == "counts" else query.in_context)(matches))
