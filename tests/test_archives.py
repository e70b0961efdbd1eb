import io
import json
import os
import shutil
import tarfile
import zipfile

import pytest
import torch

import csdg_allennlp
from csdg_allennlp import InputError
from csdg_allennlp.graphs.readers import read_sentences
from tests.support import ROOT, arcs_of, run, train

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


def test_what_version_1_stored_still_opens(csdg):
    (sentence,) = csdg_allennlp.load("tests/stored/archive-1.tar.gz")("猫睡了。")
    assert [(word.form, word.pos) for word in sentence.words] == [
        (w.form, w.pos) for w in GOLD[1].words
    ]
    assert arcs_of(sentence) == arcs_of(GOLD[1])
    assert (
        "爸爸\tNN\tNN\tB-human"
        in csdg("annotate", "fixtures/dev.conll", "--kb", "tests/stored/index-1")[1]
    )


def test_newer_and_truncated_archives_are_named(tiny, tmp_path):
    def newer(content):
        return saved(torch.load(io.BytesIO(content)) | {"format_version": torch.tensor(2)})

    with pytest.raises(InputError, match="format 2 needs a newer"):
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
