import pytest
import torch
from allennlp.data import Token, Vocabulary

from csdg_allennlp import InputError
from csdg_allennlp.plugin.dataset_readers.indexers import WordPieceIndexer
from csdg_allennlp.plugin.modules import scorers
from csdg_allennlp.plugin.modules.embeddings import DroppableEmbedding
from csdg_allennlp.plugin.modules.packed_linear import pack_linear_layers
from csdg_allennlp.plugin.modules.piece_pairs import PiecePairs
from csdg_allennlp.plugin.modules.self_attention_lstm import BiLstm, SelfAttentionLstm
from csdg_allennlp.plugin.modules.transformer import SubwordEmbedder

TINY = "fixtures/tiny_transformer"


def embed(embedder, *sentences):
    indexer = WordPieceIndexer(TINY)
    indexed = [indexer.tokens_to_indices(list(map(Token, one)), Vocabulary()) for one in sentences]
    pad = torch.nn.utils.rnn.pad_sequence
    return embedder.eval()(
        **{k: pad([torch.tensor(one[k]) for one in indexed], True) for k in indexed[0]}
    )


@pytest.mark.parametrize(
    ("pooling", "pieces"), [("last", [3]), ("first", [1]), ("mean", [1, 2, 3])]
)
def test_pooling_agrees_with_the_plain_transformer(pooling, pieces):
    from transformers import AutoModel, AutoTokenizer

    inputs = AutoTokenizer.from_pretrained(TINY)("苹果树[UNK]高", return_tensors="pt")
    expected = AutoModel.from_pretrained(TINY)(**inputs).last_hidden_state[0]
    found = embed(SubwordEmbedder(TINY, pooling), ["苹果树", "\u200b", "高"], ["猫"] * 9)[0]
    torch.testing.assert_close(found[:3], torch.stack([expected[pieces].mean(0), *expected[4:6]]))


def test_long_sentences_go_through_windows_and_leave_their_neighbours_alone():
    embedder, long, short = SubwordEmbedder(TINY), ["小猫", "睡"] * 60, ["小狗"] * 30
    both = embed(embedder, long, short)
    torch.testing.assert_close(both[0, :20], embed(embedder, long[:41])[0, :20])
    torch.testing.assert_close(both[1, :30], embed(embedder, short)[0])


def test_chinese_spellings_reach_the_vocabulary():
    tokenizer = WordPieceIndexer(TINY).tokenizer
    assert tokenizer(["“", "Ａb１", "”", "!"]) == tokenizer(["「", "ab1", "」", "！"])
    assert tokenizer.unknown_id not in tokenizer(["“", "Ａb１", "”", "!"]).ids


def test_simplify_gives_both_scripts_the_same_pieces():
    plain, folded = (WordPieceIndexer(TINY, simplify=on).tokenizer for on in (False, True))
    assert plain(["貓", "蘋果樹"]) != plain(["猫", "苹果树"]) == folded(["貓", "蘋果樹"])


def test_piece_pairs_start_at_nothing_and_read_both_neighbours():
    pairs, ids = PiecePairs(101, 4).eval(), torch.tensor([[7, 8, 9, 7, 8, 5]])
    assert not pairs(ids).any()
    table = randomised(pairs).embedding.weight
    sides = [table[(left * 1_000_003 + right) % 101] for left, right in ((7, 8), (8, 9))]
    torch.testing.assert_close(pairs(ids)[0, 1], pairs.projection(torch.cat(sides)))


def test_pairs_reach_the_transformer_and_ignore_padding():
    embedder, words = SubwordEmbedder(TINY, pair_buckets=101), ["小猫", "睡"]
    before = embed(embedder, words)[0]
    randomised(embedder.pairs)
    alone = embed(embedder, words)[0]
    assert not torch.allclose(alone, before, atol=0.01)
    torch.testing.assert_close(embed(embedder, words, words * 3)[0, :2], alone)


def test_indexer_and_embedder_must_name_one_transformer(tmp_path):
    WordPieceIndexer(TINY, serialization_dir=str(tmp_path))
    with pytest.raises(InputError, match="same model_name"):
        SubwordEmbedder("other", serialization_dir=str(tmp_path))


def test_the_bilstm_equals_torchs_on_a_padded_batch():
    ours, reference = BiLstm(4, 3), torch.nn.LSTM(4, 3, batch_first=True, bidirectional=True)
    backwards = {f"{name}_reverse": value for name, value in ours.backwards.state_dict().items()}
    reference.load_state_dict(ours.forwards.state_dict() | backwards)
    inputs, mask = torch.randn(2, 5, 4), torch.arange(5) < torch.tensor([[3], [5]])
    torch.testing.assert_close(ours(inputs, mask)[0, :3], reference(inputs[:1, :3])[0][0])


@pytest.mark.parametrize(
    ("attention", "lstm", "width"), [(2, 2, 6), (2, 0, 8), (0, 1, 6), (0, 0, 8)]
)
def test_the_encoder_ignores_padding(attention, lstm, width):
    encoder = SelfAttentionLstm(8, attention, 2, lstm, 3).eval()
    for parameter in encoder.parameters():
        torch.nn.init.normal_(parameter, std=0.3)
    inputs, mask = torch.randn(1, 5, 8), torch.arange(5)[None] < 3
    torch.testing.assert_close(encoder(inputs, mask)[:, :3], encoder(inputs[:, :3], mask[:, :3]))
    assert encoder(inputs, mask).size(-1) == encoder.get_output_dim() == width


def test_packed_layers_follow_their_weights():
    layer, inputs = torch.nn.Linear(8, 4).eval(), torch.randn(2, 3, 8)
    pack_linear_layers(layer)
    with torch.no_grad():
        for _ in range(2):
            torch.testing.assert_close(layer(inputs), inputs @ layer.weight.T + layer.bias)
            layer.load_state_dict(torch.nn.Linear(8, 4).state_dict())


@pytest.mark.parametrize(("alpha", "count", "kept"), [(0, 1, 1), (0.25, 1, 0.8), (1, 3, 0.75)])
def test_word_dropout_follows_frequency(alpha, count, kept):
    torch.manual_seed(0)
    embedding = DroppableEmbedding(
        0, alpha, embedding_dim=1, num_embeddings=3, weight=torch.tensor([[0.0], [0], [1]])
    )
    inputs = torch.full((1, 9999), 2), torch.full((1, 9999), count)
    assert embedding(*inputs).mean().item() == pytest.approx(kept, abs=0.02)
    assert embedding.eval()(*inputs).mean() == 1


def randomised(module):
    torch.manual_seed(0)
    for parameter in module.parameters():
        torch.nn.init.normal_(parameter, std=0.5)
    return module.eval()


def test_arc_scorers_equal_their_formulas_pair_by_pair():
    biaffine = randomised(scorers.BiaffineArcScorer(5, 4, distance_bias=True))
    mlp, states = randomised(scorers.MlpArcScorer(5, 4)), torch.randn(40, 5)
    for word, head, bucket in [(1, 2, 33), (3, 1, 30), (7, 0, 65), (39, 1, 0), (1, 39, 64)]:
        d, h = biaffine.dependent(states[word]), biaffine.head(states[head])
        product = h @ biaffine.bilinear.weight @ d + h @ biaffine.bilinear.bias
        expected = product / 2 + biaffine.dependent_term(d)[0] + 10 * biaffine.distance[bucket]
        torch.testing.assert_close(biaffine(states[None])[0, word, head], expected)
        hidden = torch.tanh(mlp.dependent(states[word]) + mlp.head(states[head]))
        torch.testing.assert_close(mlp(states[None])[0, word, head], mlp.output(hidden)[0])


def test_label_scorers_equal_their_formulas():
    biaffine = randomised(scorers.BiaffineLabelScorer(5, labels=3, hidden_dim=4))
    mlp = randomised(scorers.MlpLabelScorer(5, labels=3, hidden_dim=4))
    d, h = torch.randn(2, 6, 4)
    weight, linear = biaffine.output["bilinear"].weight.view(3, 4, 4), biaffine.output["linear"]
    expected = torch.nn.functional.bilinear(h, d, weight) / 2 + linear(torch.cat([d, h], 1))
    torch.testing.assert_close(biaffine(d, h), expected)
    first, second, both = mlp.hidden[0].weight.split(4, 1)
    hidden = d @ first.T + h @ second.T + (d * h) @ both.T + mlp.hidden[0].bias
    torch.testing.assert_close(mlp(d, h), mlp.output(torch.nn.functional.gelu(hidden)))
