import json
import os
import sys
import tempfile

import pytest
from hypothesis import settings

import csdg_allennlp
from csdg_allennlp.apps.cli import main
from tests.support import ROOT, TINY_GRAPHS, train

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
os.environ["HF_HUB_OFFLINE"] = "1"
os.environ["ALLENNLP_CACHE_ROOT"] = (CACHE := tempfile.TemporaryDirectory()).name
os.environ["PATH"] = os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"]


@pytest.fixture(scope="session", autouse=True)
def in_project_root():
    os.chdir(ROOT)


@pytest.fixture
def csdg(capsys):
    """Run the command in this process: its exit status, output and messages."""

    def run(*arguments):
        capsys.readouterr()
        status = main([str(argument) for argument in arguments])
        return status, *capsys.readouterr()

    return run


@pytest.fixture
def parsed(csdg):
    def run(*arguments):
        status, out, err = csdg("parse", *arguments, "--output", "jsonl")
        assert status == 0, err
        return [json.loads(line) for line in out.split("\n")[:-1]]

    return run


@pytest.fixture(scope="session")
def parser():
    return csdg_allennlp.load()


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    return train("fixtures/tiny.jsonnet", tmp_path_factory.mktemp("tiny"))


@pytest.fixture(scope="session")
def best(tmp_path_factory):
    changes = TINY_GRAPHS + "data_loader+: {batch_tokens: 40}, trainer+: {num_epochs: 40}"
    changes += "+ {optimizer: {type: 'fused_adamw', lr: 0.003}}"
    return train("training_configs/best.jsonnet", tmp_path_factory.mktemp("best"), changes)


@pytest.fixture(scope="session")
def mixed(tmp_path_factory):
    """Every head, from corpora that each mark something else."""
    changes = """
        transformer:: 'fixtures/tiny_transformer',
        embedder+:: {piece_dropout: 0, pair_buckets: 509, architecture: {hidden_dropout_prob: 0}},
        train_data_path: [
          'fixtures/train.tagged.conll',
          {path: 'fixtures/events.jsonl', weight: 2},
          {path: 'fixtures/names.jsonl', weight: 2, stream: true},
          {path: 'fixtures/words.txt', convention: 'other'},
        ],
        validation_data_path: [
          'fixtures/train.tagged.conll', 'fixtures/names.jsonl', 'fixtures/events.jsonl',
        ],
        model+: {
          tagger_dim: 32, pos_dim: 8, knowledge_dim: 4, dropout: 0, train_precision: 'fp32',
          label_smoothing: 0,
          encoder+: {hidden_dim: 16, dropout: 0},
          arc_scorer+: {hidden_dim: 32, dropout: 0}, label_scorer+: {hidden_dim: 32, dropout: 0},
        },
        data_loader+: {batch_tokens: 50},
        trainer+: {
          num_epochs: 50, optimizer: {type: 'fused_adamw', lr: 0.008}, validation_metric: '-loss',
        }"""
    return train("training_configs/best.jsonnet", tmp_path_factory.mktemp("mixed"), changes)


@pytest.fixture(scope="session")
def typer(tmp_path_factory):
    changes = """
        transformer:: 'fixtures/tiny_transformer', entities:: 'fixtures/entities.tsv',
        train_data_path: self.entities, validation_data_path: self.entities,
        data_loader+: {batch_tokens: 40},
        trainer+: {
          num_epochs: 30, optimizer: {type: 'fused_adamw', lr: 0.004},
          callbacks: [super.callbacks[0] {templates_path: $.entities, tuning_path: $.entities}],
        }"""
    return train("training_configs/entity_typer.jsonnet", tmp_path_factory.mktemp("typer"), changes)


@pytest.fixture(scope="session")
def index(tmp_path_factory):
    path = tmp_path_factory.mktemp("kb") / "kb.index"
    assert main(["kb", "build", "fixtures/entities.tsv", "-o", str(path)]) == 0
    return path
