"""A researcher's own components, and transformers other than ours."""

import json
import re

import pytest
import transformers
from torch import nn

from csdg_allennlp.plugin.training.optimizer import FusedAdamW
from tests.support import run
from tests.test_docs import blocks


def test_the_page_on_extending(tmp_path):
    run("csdg", "init", tmp_path)
    for name, language in ("mine.py", "python"), ("mine.jsonnet", "jsonnet"):
        (tmp_path / name).write_text(blocks("docs/extending.md", language)[0])
    out = run("bash", "-ec", blocks("docs/extending.md", "sh")[0], cwd=tmp_path).stdout
    assert float(re.findall(r"(?m)^LF +(.*)", out)[-1]) > 60
    lines = (tmp_path / "parsed.jsonl").read_text().splitlines()
    words = [word for line in lines for word in json.loads(line)["words"]]
    assert all(len(word["heads"]) == 1 for word in words)
    assert sum(word["xpos"] == word["pos"][0] for word in words) > 0.7 * len(words)
    for model in "mine.csdg", "out/mine/model.tar.gz":
        refusal = run("csdg", "parse", "coarse.conll", "--model", model, cwd=tmp_path, status=1)
        assert "--include-package" in refusal.stderr and "my_" in refusal.stderr


@pytest.mark.parametrize(
    ("kind", "sizes", "layer"),
    [
        ("bert", {"num_hidden_layers": 24, "intermediate_size": 4}, "encoder.layer"),
        ("distilbert", {"n_layers": 24, "hidden_dim": 4}, "transformer.layer"),
    ],
)
def test_every_layer_of_a_deep_transformer_gets_its_own_rate(kind, sizes, layer):
    config = transformers.AutoConfig.for_model(
        kind, vocab_size=9, hidden_size=4, num_attention_heads=1, **sizes
    )
    model = nn.ModuleDict(
        {"transformer": transformers.AutoModel.from_config(config), "new": nn.Linear(4, 1)}
    )
    weights = dict(model.named_parameters())
    groups = [([r"layer\.5\."], {"lr": 7})]
    optimizer = FusedAdamW(list(weights.items()), groups, lr=3, transformer_lr=1, layer_decay=0.5)
    rates = {id(one): group["lr"] for group in optimizer.param_groups for one in group["params"]}

    def rates_of(prefix):
        return {rates[id(one)] for name, one in weights.items() if name.startswith(prefix)}

    for number, rate in (23, 1), (12, 0.5**11), (5, 7), (0, 0.5**23):
        assert rates_of(f"transformer.{layer}.{number}.") == {rate}
    assert rates_of("transformer.embeddings") == {0.5**24} and rates_of("new") == {3}
