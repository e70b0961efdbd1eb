// Parts that the configs share.
local official = 'https://raw.githubusercontent.com/HIT-SCIR/SemEval-2016/921da4871874b9aa2adea3ab6b9b2c754ea78a16/';

{
  // A trainer with linear warm-up and decay. Each transformer layer learns `layer_decay` times
  // as fast as the one above it.
  trainer(epochs, metric, lr, transformer_lr=null, layer_decay=1):: {
    num_epochs: epochs,
    validation_metric: metric,
    cuda_device: -1,
    grad_norm: 5,
    optimizer: {
      type: 'fused_adamw',
      lr: lr,
      betas: [0.9, 0.98],
      [if transformer_lr != null then 'transformer_lr']: transformer_lr,
      [if transformer_lr != null then 'layer_decay']: layer_decay,
    },
    learning_rate_scheduler: { type: 'slanted_triangular', cut_frac: 0.08, ratio: 100 },
    checkpointer: { type: 'whole_checkpoints', keep_most_recent_by_count: 1 },
    run_confidence_checks: false,
    callbacks: [{ type: 'training_pictures' }],
  },

  // What every model needs for its archive to stand alone and its metrics to be honest.
  base:: {
    include_in_archive: ['assets'],
    datasets_for_vocab_creation: ['train'],
    data_loader: { type: 'token_batches', shuffle: true },
    validation_data_loader: { type: 'token_batches', batch_tokens: 1024 },
  },

  // The hidden fields are switches: (import 'paper.jsonnet') { transformer:: '...' }.
  graph_parser:: self.base {
    local config = self,
    transformer:: 'google-bert/bert-base-chinese',
    embedder:: { type: 'pretrained_transformer_last_subword', model_name: config.transformer },

    dataset_reader: {
      type: 'semeval_graph',
      token_indexers: { tokens: { type: 'word_pieces', model_name: config.transformer } },
    },
    train_data_path: [official + 'train/%s.train.conll' % domain for domain in ['news', 'text']],
    validation_data_path: [
      official + 'validation/%s.valid.conll' % domain
      for domain in ['news', 'text']
    ],
    model: {
      type: 'csdg_parser',
      text_field_embedder: { token_embedders: { tokens: config.embedder } },
    },
  },
}
