import io
import json
import os
import shutil
import tarfile
import zipfile
from functools import partial

import pytest
import torch

import csdg_allennlp
from csdg_allennlp import InputError
from csdg_allennlp.formats.reading import read_sentences
from csdg_allennlp.pipeline.batch import Settings
from csdg_allennlp.pipeline.parser import Parser
from csdg_allennlp.plugin.archives import open_model
from csdg_allennlp.plugin.engines import rebuilt_engine
from csdg_allennlp.plugin.export.fusion import fuse
from csdg_allennlp.plugin.export.quantization import (
    halve_weights,
    input_ranges,
    named_weights,
    quantize,
)
from csdg_allennlp.plugin.export.tracing import trace
from csdg_allennlp.plugin.modules.transformer import SubwordEmbedder
from csdg_allennlp.runtime.bundle import DEFAULT_MODEL, Bundle
from csdg_allennlp.runtime.sessions import OnnxNetwork
from tests.support import ROOT, arcs_of, events_of, run, train

GOLD = list(read_sentences(ROOT / "fixtures/train.conll"))
LONG = {"words": ["小猫", "睡"] * 40, "pos": ["NN", "VV"] * 40}


def repack(archive, target, changes, extra=None):
    """`changes` maps member names to functions of their bytes."""
    with tarfile.open(archive) as source, tarfile.open(target, "w:gz") as out:
        for member in (one for one in source if one.isfile()):
            content = changes.get(member.name, bytes)(source.extractfile(member).read())
            member.size = len(content)
            out.addfile(member, io.BytesIO(content))
        if extra:
            out.addfile(extra)
    return target


def saved(value):
    torch.save(value, buffer := io.BytesIO())
    return buffer.getvalue()


def test_an_archive_carries_its_transformer_index_and_typer(index, typer, tmp_path, csdg):
    own = tmp_path / "own"
    shutil.copytree("fixtures", own)
    changes = f"transformer:: '{own}/tiny_transformer', train_data_path: '{own}/train.conll',"
    changes += (
        f"knowledge:: {{index: '{shutil.copy(index, own)}', typer: '{shutil.copy(typer, own)}'}},"
    )
    archive = train("fixtures/tiny.jsonnet", tmp_path, changes + "trainer+: {num_epochs: 5}")
    archive = shutil.move(archive, tmp_path / "model.tar.gz")
    shutil.rmtree(own)
    shutil.rmtree(tmp_path / "run")
    empty_cache = os.environ | {"HF_HOME": str(tmp_path / "cache")}
    out = tmp_path / "out"
    run(
        "allennlp",
        "predict",
        archive,
        "fixtures/input.jsonl",
        "--output-file",
        out,
        env=empty_cache,
    )
    predicted = list(read_sentences(out))
    assert predicted[0].words[0].knowledge == "B-human"
    assert csdg("export", archive, "-o", tmp_path / "bundle", "--precision", "fp32")[0] == 0
    tuning = ["fixtures/dev.conll", "--model", tmp_path / "bundle", "--epochs", 1]
    assert csdg("finetune", *tuning, "-o", tmp_path / "tuned")[0] == 0
    tuned = csdg_allennlp.load(tmp_path / "tuned").pipe(read_sentences("fixtures/input.jsonl"))
    assert [one[0].entities[0][:2] for one in tuned] == [one.entities[0][:2] for one in predicted]
    for model in archive, tmp_path / "bundle":
        again = csdg_allennlp.load(model).pipe(read_sentences("fixtures/input.jsonl"))
        for (ours,), theirs in zip(again, predicted, strict=True):
            assert (arcs_of(ours), ours.entities[0][:2]) == (
                arcs_of(theirs),
                theirs.entities[0][:2],
            )


@pytest.mark.parametrize(
    "change",
    [
        {"type": "this.Planted"},
        {"type": "from_archive"},
        {"encoder": "this.Planted"},
        {"serialization_dir": "/elsewhere"},
        {"encoder": {"_pretrained": {}}},
        {"text_field_embedder": {"token_embedders": {"index": "this.Planted"}}},
        {"text_field_embedder": {"token_embedders": {"a": {"type": "pretrained_transformer"}}}},
    ],
)
def test_configs_that_could_run_code_are_refused(change, tiny, tmp_path):
    def edit(content):
        config = json.loads(content)
        return json.dumps(config | {"model": config["model"] | change}).encode()

    with pytest.raises(InputError, match="refused"):
        csdg_allennlp.load(repack(tiny, tmp_path / "model", {"config.json": edit}))


def test_pickled_code_does_not_run(tiny, tmp_path):
    class Planted:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    with pytest.raises(InputError, match="not a usable"):
        csdg_allennlp.load(
            repack(tiny, tmp_path / "model", {"weights.th": lambda _: saved(Planted())})
        )
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("kind", ["absolute", "parent", "link"])
def test_members_cannot_leave_the_folder(kind, tiny, tmp_path):
    outside = tmp_path / "outside"
    member = tarfile.TarInfo(
        {"absolute": str(outside), "parent": f"../../..{outside}"}.get(kind, "a")
    )
    if kind == "link":
        member.type, member.linkname = tarfile.SYMTYPE, str(outside)
    with pytest.raises(InputError, match="refused the member"):
        csdg_allennlp.load(repack(tiny, tmp_path / "model", {}, member))
    assert not outside.exists()


@pytest.mark.parametrize(
    "name",
    ["archive-1.tar.gz", "bundle-1.csdg", "archive-2.tar.gz", "bundle-2.csdg", "bundle-3.csdg"],
)
def test_stored_models_predict_what_they_did(name):
    expected = list(read_sentences(f"tests/stored/{name.partition('.')[0]}.jsonl"))
    found = csdg_allennlp.load(f"tests/stored/{name}")("".join(one.text for one in expected))
    for ours, theirs in zip(found, expected, strict=True):
        assert (arcs_of(ours), ours.names) == (arcs_of(theirs), theirs.names)
        assert events_of(ours) == events_of(theirs)
        for word, same in zip(ours.words, theirs.words, strict=True):
            assert (word.form, word.pos, word.knowledge) == (same.form, same.pos, same.knowledge)
            assert word.heads[0].probability == pytest.approx(same.heads[0].probability, abs=0.01)


@pytest.mark.parametrize("name", ["index-1", "index-2"])
def test_stored_indexes_still_open(name, csdg):
    tagged = csdg("annotate", "fixtures/dev.conll", "--kb", f"tests/stored/{name}")[1]
    assert "爸爸\tNN\tNN\tB-human" in tagged


def test_a_flipped_bit_is_noticed(tiny, tmp_path):
    damaged = bytearray(tiny.read_bytes())
    damaged[len(damaged) // 2] ^= 1
    (tmp_path / "model").write_bytes(damaged)
    with pytest.raises(InputError, match="not a usable"):
        csdg_allennlp.load(tmp_path / "model")


def test_newer_and_truncated_archives_are_named(tiny, tmp_path):
    def newer(content):
        return saved(torch.load(io.BytesIO(content)) | {"format_version": torch.tensor(3)})

    with pytest.raises(InputError, match="format 3 needs a newer"):
        csdg_allennlp.load(repack(tiny, tmp_path / "newer", {"weights.th": newer}))
    (tmp_path / "cut").write_bytes(tiny.read_bytes()[:5000])
    with pytest.raises(InputError, match="cut: not a usable"):
        csdg_allennlp.load(tmp_path / "cut")


@pytest.mark.parametrize("name", ["tiny", "best"])
@pytest.mark.parametrize(("precision", "agreement"), [("fp32", 1), ("int8", 0.8)])
def test_bundles_give_the_archives_graphs(name, precision, agreement, request, tmp_path, csdg):
    archive, bundle = request.getfixturevalue(name), tmp_path / "bundle"
    assert csdg("export", archive, "-o", bundle, "--precision", precision)[0] == 0
    assert all(file.endswith((".json", ".onnx")) for file in zipfile.ZipFile(bundle).namelist())
    items = [*GOLD, LONG, {"words": ["猫"], "pos": ["NN"]}]
    items += [sentence.text for sentence in GOLD] if name == "best" else []
    parser = csdg_allennlp.load(bundle)
    expected, found = (
        [arcs_of(d[0]) for d in p.pipe(items)] for p in (csdg_allennlp.load(archive), parser)
    )
    assert sum(map(list.__eq__, expected, found)) >= agreement * len(items)
    assert found == [arcs_of(parser(item)[0]) for item in items]


def test_with_enough_dev_sentences_every_stage_is_int8_and_can_be_rebuilt(best, tmp_path, csdg):
    dev = ["--dev", *["fixtures/train.conll"] * 7]
    assert csdg("export", best, "-o", tmp_path / "bundle", *dev)[0] == 0
    assert all(b"MatMulInteger" in graph for graph in Bundle(tmp_path / "bundle").graphs().values())
    parser = csdg_allennlp.load(tmp_path / "bundle")
    found = [arcs_of(document[0]) for document in parser.pipe(GOLD)]
    assert found == [arcs_of(document[0]) for document in csdg_allennlp.load(best).pipe(GOLD)]
    assert found == [arcs_of(parser(sentence)[0]) for sentence in GOLD]
    before, after = (open_model(one).state_dict() for one in (best, tmp_path / "bundle"))
    for name, weight in before.items():
        assert (after[name] - weight).abs().max() <= weight.abs().max() / 100, name


@pytest.mark.parametrize("name", ["tiny", "best"])
def test_torch_rebuilds_a_bundle_exactly(name, request, tmp_path, csdg):
    archive, path = request.getfixturevalue(name), tmp_path / "bundle"
    csdg("export", archive, "-o", path, "--precision", "fp32")
    before, after = (open_model(one).state_dict() for one in (archive, path))
    assert before.keys() == after.keys() and all(before[key].equal(after[key]) for key in before)
    assert b"fixtures/" not in path.read_bytes()


def test_an_archive_that_tar_packed_again_is_exported(tiny, tmp_path, csdg):
    run("tar", "-xzf", tiny, "-C", tmp_path)
    packed = shutil.make_archive(f"{tmp_path}-again", "gztar", tmp_path)  # names start with ./
    for archive, name in (tiny, "first"), (packed, "second"):
        assert csdg("export", archive, "-o", tmp_path / name)[0] == 0
    assert (tmp_path / "first").read_bytes() == (tmp_path / "second").read_bytes()


def test_the_default_model_runs_on_torch_as_it_would_on_a_gpu(parser):
    on_torch = Parser(rebuilt_engine(Bundle(DEFAULT_MODEL), Settings(), -1))
    texts = [sentence.text for sentence in GOLD[:5]]
    assert [arcs_of(d[0]) for d in on_torch.pipe(texts)] == [arcs_of(parser(t)[0]) for t in texts]
    with pytest.raises(InputError, match="format 1 only predicts"):
        open_model("tests/stored/bundle-1.csdg")


class Encoder(SubwordEmbedder):
    def run(self, ids, mask):
        return {"states": self.encode(ids, mask)}


@pytest.mark.parametrize(
    ("kind", "approximate", "operators"),
    [
        ("roformer", False, [b"RotaryEmbedding", b"MultiHeadAttention"]),
        ("roformer", True, [b"RotaryEmbedding", b"FastGelu"]),
        ("bert", True, [b"FastGelu"]),
    ],
)
def test_fused_layers_equal_torchs_at_any_size(kind, approximate, operators):
    torch.manual_seed(0)
    shape = {"model_type": kind, "initializer_range": 0.2}  # wide enough for positions to matter
    encoder = Encoder("fixtures/tiny_transformer", weights="random", architecture=shape).eval()
    for weight in encoder.requires_grad_(False).parameters():
        weight += 0.1 * torch.randn_like(weight) * (weight.dim() == 1)  # biases start at zero
    ids, mask = torch.randint(5, 200, (3, 17)), torch.arange(17) < torch.tensor([[17], [9], [1]])
    expected = encoder.encode(ids, mask)[:, 1:-1][mask]
    fuse(encoder.transformer, approximate)
    graph = trace(encoder, "run", {"ids": ids[:2, :12], "mask": mask[:2, :12]}, ["states"])
    assert all(operator in graph for operator in operators)
    found = OnnxNetwork({"run": graph})("run", {"ids": ids.numpy(), "mask": mask.numpy()})
    own = torch.tensor(found["states"])[:, 1:-1][mask]
    torch.testing.assert_close(own, expected, rtol=0, atol=5e-3 if approximate else 1e-4)


class Lookup(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.table, self.layer = torch.nn.Embedding(40, 32), torch.nn.Linear(32, 48)

    def run(self, ids):
        return {"out": self.layer(self.table(ids))}


def test_quantisation_equals_the_same_rounding_in_torch():
    def rounded(values, limit):
        scale = values.abs().amax(-1, keepdim=True) / limit
        return (values / scale).round() * scale

    torch.manual_seed(0)
    module, ids = Lookup().requires_grad_(False), torch.arange(40).view(2, 20)
    graph = trace(module, "run", {"ids": ids}, ["out"])
    table, weight = module.table.weight, module.layer.weight
    for shrink, own_table, own_weight in [
        (partial(quantize, ranges={}), rounded(table, 127), rounded(weight, 63)),
        (halve_weights, table.half().float(), weight.half().float()),
    ]:
        found = OnnxNetwork({"run": shrink(graph)})("run", {"ids": ids.numpy()})["out"]
        expected = own_table[ids] @ own_weight.T + module.layer.bias
        torch.testing.assert_close(torch.tensor(found), expected)
        kept = named_weights(shrink(graph))
        torch.testing.assert_close(torch.tensor(kept["table.weight"]), own_table)
        torch.testing.assert_close(torch.tensor(kept["layer.weight"]), own_weight)


def test_an_input_has_a_fixed_scale_unless_it_has_outliers():
    torch.manual_seed(0)
    module, ids = Lookup().requires_grad_(False), torch.arange(40).view(2, 20)
    # Whole steps from -55 to 200, with both ends in every row, so that rounding loses nothing.
    table = module.table.weight.copy_(torch.randint(-55, 200, (40, 32)))
    table[:, :2] = torch.tensor([-55, 200])
    graph, feed = trace(module, "run", {"ids": ids}, ["out"]), {"ids": ids.numpy()}
    ranges = input_ranges(graph, [feed])
    assert list(ranges.values()) == [(-55, 200)] and b"ReduceMax" not in quantize(graph, ranges)
    kept = {name: torch.tensor(one) for name, one in named_weights(quantize(graph, ranges)).items()}
    expected = kept["table.weight"].round()[ids] @ kept["layer.weight"].T + module.layer.bias
    found = OnnxNetwork({"run": quantize(graph, ranges)})("run", feed)["out"]
    torch.testing.assert_close(torch.tensor(found), expected, rtol=0, atol=1e-3)
    table[:3, 5] = 2000
    assert input_ranges(trace(module, "run", {"ids": ids}, ["out"]), [feed]) == {}
