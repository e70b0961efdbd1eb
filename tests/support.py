import json
import socket
import subprocess
from pathlib import Path

import networkx
import pytest

ROOT = Path(__file__).parent.parent
DATA = ROOT.parent / "shared" / "data"
needs_data = pytest.mark.skipif(not DATA.exists(), reason="the public data is absent")

TINY_GRAPHS = """
    transformer:: 'fixtures/tiny_transformer',
    train_data_path: 'fixtures/train.tagged.conll',
    validation_data_path: 'fixtures/train.conll',
"""
TINY_TREES = "train_data_path: 'fixtures/trees.conllu', validation_data_path: self.train_data_path,"


def write_config(base, path, changes=""):
    path.write_text(f"(import '{ROOT / base}') {{ {changes} }}")
    return path


def train(base, folder, changes=""):
    """What `allennlp train` does, without its seconds of start-up."""
    from allennlp.commands.train import train_model_from_file

    import csdg_allennlp.plugin  # noqa: F401

    config = write_config(base, folder / "config.jsonnet", changes)
    train_model_from_file(config, folder / "run")
    return folder / "run" / "model.tar.gz"


def metrics_of(archive):
    return json.loads((archive.parent / "metrics.json").read_text())


def run(*command, status=0, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == status, done.stdout[-2000:] + done.stderr[-2000:]
    return done


def rows(*lines):
    """CoNLL from `id form head label` lines."""
    cells = (line.split() for line in lines)
    return (
        "".join(f"{i}\t{w}\t{w}\tNN\tNN\t_\t{h}\t{label}\t_\t_\n" for i, w, h, label in cells)
        + "\n"
    )


def arcs_of(sentence):
    return [[arc[:2] for arc in word.heads] for word in sentence.words]


def events_of(sentence):
    return [(w.event, w.negated, sorted(arc[:2] for arc in w.understood)) for w in sentence.words]


def assert_valid_graph(sentence):
    graph = sentence.to_networkx()
    assert networkx.is_directed_acyclic_graph(graph)
    assert graph.out_degree(0) == 1
    assert len(networkx.descendants(graph, 0)) == len(sentence.words)
    assert all((head == 0) == (label == "Root") for head, _, label in graph.edges(data="label"))


def free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]
