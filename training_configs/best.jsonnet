// The most accurate parser. It also segments and tags, so it takes raw text.
local common = import 'common.libsonnet';

common.graph_parser {
  embedder+:: { pooling: 'mean', mixed_layers: 4, piece_dropout: 0.1 },
  model+: {
    pos_dim: 64,
    // Learned from column 6 of the training files, where `csdg annotate` has filled it.
    knowledge_dim: 32,
    tagger_dim: 256,
    encoder: { type: 'self_attention_lstm', attention_layers: 0, lstm_layers: 1, hidden_dim: 400, dropout: 0.2 },
    dropout: 0.2,
    arc_scorer: { type: 'biaffine', hidden_dim: 384, dropout: 0.2, distance_bias: true },
    label_scorer: { type: 'mlp', hidden_dim: 384, dropout: 0.2 },
    head_loss_weight: 1,
    edge_loss_weight: 0.3,
    label_smoothing: 0.1,
    threshold: 0.8,
  },
  data_loader+: { batch_tokens: 1600 },
  trainer: common.trainer(epochs=30, metric='+LF', lr=2e-3, transformer_lr=1.5e-4, layer_decay=0.9),
}
