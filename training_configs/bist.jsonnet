// The BIST tree parser. Set train_data_path and validation_data_path to CoNLL-U files.
local common = import 'common.libsonnet';

local tag(feature, namespace) = { type: 'single_id', feature_name: feature, namespace: namespace };
local embedding(namespace, dim, dropout) = {
  type: 'droppable_embedding',
  vocab_namespace: namespace,
  embedding_dim: dim,
  dropout: dropout,
};

common.base {
  // A word seen c times is kept with probability c / (alpha + c).
  alpha:: 0.25,
  // External word vectors, as {file: '...', dim: 300}.
  vectors:: null,

  dataset_reader: {
    type: 'conllu_tree',
    token_indexers: {
      words: { type: 'counted_word' },
      lemmas: tag('lemma_', 'lemmas'),
      pos: tag('pos_', 'pos'),
      xpos: tag('tag_', 'xpos'),
      feats: { type: 'morphology' },
      [if $.vectors != null then 'vectors']: { type: 'counted_word', namespace: 'vectors' },
    },
  },
  vocabulary: if $.vectors == null then {} else {
    // Every word of the file, so that words unseen in training have their vectors too.
    pretrained_files: { vectors: $.vectors.file },
    min_pretrained_embeddings: { vectors: -1 },
  },
  train_data_path: 'train.conllu',
  validation_data_path: 'dev.conllu',
  model: {
    type: 'bist_parser',
    text_field_embedder: {
      token_embedders: {
        words: embedding('words', 100, 0) { alpha: $.alpha },
        lemmas: embedding('lemmas', 100, 0.33),
        pos: embedding('pos', 50, 0.05),
        xpos: embedding('xpos', 25, 0.1),
        feats: { type: 'morphology', embedding_dim: 50, dropout: 0.05 },
        [if $.vectors != null then 'vectors']: embedding('vectors', $.vectors.dim, 0) {
          pretrained_file: $.vectors.file,
          trainable: false,
          alpha: $.alpha / 2,
        },
      },
    },
    treebank_dim: 0,
    encoder: { type: 'self_attention_lstm', attention_layers: 0, lstm_layers: 2, hidden_dim: 125, dropout: 0.33 },
    dropout: 0.33,
    arc_scorer: { type: 'mlp', hidden_dim: 100 },
    label_scorer: { type: 'mlp', hidden_dim: 100 },
    projective: true,
    train_precision: 'fp32',
  },
  data_loader+: { batch_tokens: 500 },
  validation_data_loader+: { batch_tokens: 2048 },
  trainer: common.trainer(epochs=40, metric='+LAS', lr=4e-3),
}
