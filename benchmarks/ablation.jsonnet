// The paper's architecture, small enough for many runs. docs/results.md has its table.
// It reads files that `csdg annotate` has tagged, from the working folder.
local common = import '../training_configs/common.libsonnet';

(import '../training_configs/paper.jsonnet') {
  knowledge:: true,
  train_data_path: ['news.train.conll', 'text.train.conll'],
  validation_data_path: ['news.dev.conll', 'text.dev.conll'],
  model+: {
    encoder+: { lstm_layers: 1, hidden_dim: 400 },
    arc_scorer+: { hidden_dim: 300 },
    label_scorer+: { hidden_dim: 200 },
    threshold: 0.5,
  },
  data_loader+: { batch_size: 96, batch_tokens: 2048 },
  trainer: common.trainer(epochs=8, metric='+LF', lr=2e-3, transformer_lr=1.5e-4, layer_decay=0.9) {
    optimizer+: { parameter_groups+: [[['^encoder\\.layers\\.attention\\.'], { lr: 1e-4 }]] },
  },
}
