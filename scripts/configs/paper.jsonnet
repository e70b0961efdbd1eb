// The teacher starts from this BERT, which has been through the first 6 of 9 epochs of graphs.
local corpora = import 'corpora.libsonnet';

(import 'training_configs/paper.jsonnet') {
  train_data_path: corpora.gold('train'),
  validation_data_path: corpora.gold('dev'),
  trainer+: { num_epochs: 6, learning_rate_scheduler+: { num_epochs: 9 } },
}
