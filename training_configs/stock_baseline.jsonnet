// allennlp-models' graph_parser at the paper's sizes, from stock parts on our reader.
local paper = import 'paper.jsonnet';

{
  transformer:: paper.transformer,
  transformer_dim:: 768,
  local stock_transformer = { type: 'pretrained_transformer_mismatched', model_name: $.transformer },

  dataset_reader: {
    type: 'semeval_graph',
    adjacency: true,
    token_indexers: { tokens: stock_transformer },
  },
  train_data_path: paper.train_data_path,
  validation_data_path: paper.validation_data_path,
  model: {
    type: 'graph_parser',
    text_field_embedder: { token_embedders: { tokens: stock_transformer } },
    pos_tag_embedding: { vocab_namespace: 'pos', embedding_dim: paper.model.pos_dim },
    encoder: {
      type: 'lstm',
      input_size: $.transformer_dim + paper.model.pos_dim,
      hidden_size: paper.model.encoder.hidden_dim,
      num_layers: paper.model.encoder.lstm_layers,
      bidirectional: true,
      dropout: paper.model.dropout,
    },
    arc_representation_dim: paper.model.arc_scorer.hidden_dim,
    tag_representation_dim: paper.model.label_scorer.hidden_dim,
    dropout: paper.model.dropout,
    input_dropout: paper.model.dropout,
  },
  data_loader: { batch_sampler: { type: 'bucket', batch_size: paper.data_loader.batch_size } },
  trainer: paper.trainer {
    local rates = paper.trainer.optimizer,
    validation_metric: '+f1',
    callbacks: [],
    optimizer: {
      type: 'adamw',
      lr: rates.lr,
      betas: rates.betas,
      parameter_groups: rates.parameter_groups + [[['\\.transformer(_model)?\\.'], { lr: rates.transformer_lr }]],
    },
  },
}
