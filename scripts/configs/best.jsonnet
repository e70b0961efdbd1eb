local corpora = import 'corpora.libsonnet';

(import 'training_configs/best.jsonnet') {
  train_data_path: corpora.tagged('train'),
  validation_data_path: corpora.tagged('dev'),
}
