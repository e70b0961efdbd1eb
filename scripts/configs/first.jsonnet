// The small model that the default one starts from.
local corpora = import 'corpora.libsonnet';

(import 'training_configs/small.jsonnet') {
  embedder+:: { pair_buckets: 0 },
  dataset_reader+: { token_indexers+: { tokens+: { simplify: false } } },
  train_data_path: corpora.silver_and_gold(2),
  validation_data_path: corpora.tagged('dev'),
  model+: { knowledge_dim: 32 },
}
