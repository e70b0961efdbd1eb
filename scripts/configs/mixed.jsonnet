// Self-training: the big model learns from the text that it has parsed.
local corpora = import 'corpora.libsonnet';
local common = import 'training_configs/common.libsonnet';

(import 'best.jsonnet') {
  train_data_path: corpora.silver_and_gold(6),
  data_loader+: { batch_tokens: 10000, reuse_batches: true },
  trainer: common.trainer(epochs=3, metric='+LF', lr=2e-3, transformer_lr=2e-4, layer_decay=0.9),
}
