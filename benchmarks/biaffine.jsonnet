// allennlp-models' tree parser with bist.jsonnet's encoder.
local bist = import '../training_configs/bist.jsonnet';

{
  dataset_reader: { type: 'universal_dependencies' },
  model: {
    type: 'biaffine_parser',
    text_field_embedder: { token_embedders: { tokens: { type: 'embedding', embedding_dim: 275 } } },
    pos_tag_embedding: { vocab_namespace: 'pos', embedding_dim: 50 },
    encoder: bist.model.encoder { input_dim: 325 },
    arc_representation_dim: 100,
    tag_representation_dim: 100,
  },
  data_loader: { batch_sampler: { type: 'bucket', batch_size: 32 } },
  trainer: bist.trainer,
}
