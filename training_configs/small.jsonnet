// The shape of the default model. recipe/Makefile trains it on a teacher's answers.
local common = import 'common.libsonnet';

(import 'best.jsonnet') {
  embedder+:: {
    weights: 'embeddings',
    piece_dropout: 0.05,
    mixed_layers: 1,
    pair_buckets: 131071,  // a prime
    architecture: {
      model_type: 'roformer',
      num_hidden_layers: 4,
      hidden_size: 256,
      num_attention_heads: 4,
      intermediate_size: 1024,
      attention_probs_dropout_prob: 0,
    },
  },
  dataset_reader+: { token_indexers+: { tokens+: { simplify: true } } },
  model+: {
    knowledge_dim: 0,
    tagger_dim: 192,
    heads: { roles: { hidden_dim: 128 } },
    label_smoothing: 0,
    encoder: { type: 'self_attention_lstm', attention_layers: 0, lstm_layers: 1, hidden_dim: 192, dropout: 0.1 },
    dropout: 0.1,
    arc_scorer+: { hidden_dim: 256, dropout: 0 },
    label_scorer+: { hidden_dim: 256, dropout: 0 },
  },
  data_loader+: { batch_tokens: 12000, reuse_batches: true },
  trainer: common.trainer(epochs=20, metric='+LF', lr=2e-3, transformer_lr=1.5e-3),
}
