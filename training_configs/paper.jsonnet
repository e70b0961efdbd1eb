// The parser of Liu et al. 2021, with the sizes of its section 4.2.
local common = import 'common.libsonnet';

common.graph_parser {
  // true: read tags from column 6. {index: '...', typer: '...'}: tag the words from a knowledge base.
  knowledge:: false,

  dataset_reader+: { [if std.isObject($.knowledge) then 'knowledge']: $.knowledge },
  model+: {
    projection_dim: 512,
    pos_dim: 256,
    knowledge_dim: if $.knowledge == false then 0 else 128,
    encoder: {
      type: 'self_attention_lstm',
      attention_layers: 2,
      attention_heads: 8,
      lstm_layers: 3,
      hidden_dim: 600,
      dropout: 0.3,
    },
    dropout: 0.3,
    arc_scorer: { type: 'biaffine', hidden_dim: 600 },
    label_scorer: { type: 'biaffine', hidden_dim: 600 },
    // The paper's own rule is decoder: 'threshold', threshold: 0.95.
    decoder: 'dag',
    threshold: 0.9,
  },
  // The token budget only shrinks batches of the longest sentences, to bound memory.
  data_loader+: { batch_size: 12, batch_tokens: 1024 },
  trainer: common.trainer(epochs=30, metric='+LF', lr=7e-4, transformer_lr=8e-5, layer_decay=0.9) {
    // At the rate of the other new layers, self-attention collapses and the parser learns nothing.
    optimizer+: { parameter_groups+: [[['^encoder\\.layers\\.attention\\.'], { lr: 4e-5 }]] },
  },
}
