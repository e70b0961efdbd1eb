// BERT on words, names, tags and graphs at once. Its words come from gold data alone.
local corpora = import 'corpora.libsonnet';
local common = import 'training_configs/common.libsonnet';
local epochs = 3;

(import 'training_configs/best.jsonnet') {
  embedder+:: {
    piece_dropout: 0.05,
    architecture: { attention_probs_dropout_prob: 0, hidden_dropout_prob: 0 },
  },
  train_data_path: corpora.mix(epochs, [
    [2.4, corpora.gold('train')],
    [1.2, corpora.filled(['gcdt', 'medicine', 'patents'])],
    [0.5, corpora.filled(['novels']), { words: 'novels' }],
    [1, corpora.filled(['msra', 'clue', 'wikipedia', 'weibo']), { words: 'first_model' }],
  ]),
  validation_data_path: corpora.gold('dev'),
  model+: {
    knowledge_dim: 0,
    heads: { entities: { weight: 3 }, words: { weight: 2 } },
    label_smoothing: 0.05,
    initializer: { archive: 'paper/model.tar.gz' },
  },
  data_loader+: { batch_tokens: 700 },
  trainer: common.trainer(epochs, '+raw_LF', lr=2e-3, transformer_lr=1.2e-4, layer_decay=0.9) {
    // This saves a third of the arithmetic.
    no_grad: ['transformer\\.(embeddings|encoder\\.layer\\.[0-5])\\.'],
    callbacks: [],
  },
}
