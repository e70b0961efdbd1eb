// BERT learns words, names, tags and graphs from every corpus. The teacher goes on from here.
local corpora = import 'corpora.libsonnet';
local common = import 'training_configs/common.libsonnet';
local epochs = 2;

(import 'training_configs/best.jsonnet') {
  embedder+:: {
    piece_dropout: 0.04,
    // On a CPU, drawing these masks takes a fifth of a step.
    architecture: { attention_probs_dropout_prob: 0, hidden_dropout_prob: 0 },
  },
  dataset_reader+: {
    token_indexers+: { tokens+: { simplify: true } },
    skip_invalid: true,  // CLUENER has a few nested names
  },
  train_data_path: corpora.mix(epochs, [
    [1.6, corpora.semeval('train')],
    [1, corpora.modern('train')],
    [0.8, corpora.words(['gcdt', 'medicine', 'patents'])],
    [0.5, corpora.names(['wikipedia', 'weibo'])],
    [0.2, corpora.names(['clue'])],
    [0.2, 'samples/msra.jsonl'],
  ]),
  validation_data_path: corpora.semeval('dev'),
  model+: {
    knowledge_dim: 0,
    heads: { entities: { weight: 3 }, words: { weight: 2 }, events: { weight: 0 }, roles: { weight: 0 } },
    label_smoothing: 0.03,
  },
  data_loader+: { batch_tokens: 1000 },
  trainer: common.trainer(epochs, '+raw_LF', lr=2e-3, transformer_lr=1.5e-4, layer_decay=0.9) {
    learning_rate_scheduler+: { cut_frac: 0.1, ratio: 3 },  // the teacher's run does the cooling
    // This saves a quarter of the arithmetic.
    no_grad: ['transformer\\.(embeddings|encoder\\.layer\\.[0-3])\\.'],
    callbacks: [],
  },
}
