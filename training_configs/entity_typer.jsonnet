// The entity typer of Liu et al. 2021, section 3.1.
local common = import 'common.libsonnet';

common.base {
  // A name<TAB>type file. The environment variable ENTITIES names it, unless you set this.
  entities:: std.extVar('ENTITIES'),
  transformer:: 'google-bert/bert-base-chinese',

  validation_dataset_reader: {
    type: 'typed_entities',
    token_indexers: { tokens: { type: 'word_pieces', model_name: $.transformer } },
  },
  dataset_reader: self.validation_dataset_reader { max_per_type: 30000 },
  train_data_path: $.entities + '#train',
  validation_data_path: $.entities + '#dev',
  model: {
    type: 'entity_typer',
    embedder: { type: 'pretrained_transformer_last_subword', model_name: $.transformer },
    templates_per_type: 20,
  },
  data_loader+: { batch_tokens: 2048, reuse_batches: true },
  validation_data_loader+: { batch_tokens: 2048 },
  trainer: common.trainer(epochs=3, metric='+macro_f1', lr=1e-3, transformer_lr=1e-4, layer_decay=0.9) {
    callbacks: [
      { type: 'entity_templates', templates_path: $.entities + '#templates', tuning_path: $.entities + '#dev' },
    ],
  },
}
