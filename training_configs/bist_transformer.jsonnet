// The BIST parser with a transformer in place of the word and lemma embeddings.
local bist = import 'bist.jsonnet';
local common = import 'common.libsonnet';

local tags(parts) = { [name]: parts[name] for name in ['pos', 'xpos', 'feats'] };

bist {
  transformer:: 'FacebookAI/xlm-roberta-base',

  dataset_reader+: {
    token_indexers: tags(bist.dataset_reader.token_indexers) {
      tokens: { type: 'word_pieces', model_name: $.transformer, chinese: false },
    },
  },
  model+: {
    text_field_embedder: {
      token_embedders: tags(bist.model.text_field_embedder.token_embedders) {
        // XLM-R's embeddings are two thirds of its weights. Fixing them halves a CPU step.
        tokens: { type: 'pretrained_transformer_last_subword', model_name: $.transformer, train_embeddings: false },
      },
    },
    encoder+: { dropout: 0.2 },
    dropout: 0.2,
    train_precision: 'auto',
  },
  data_loader+: { batch_tokens: 500 },
  validation_data_loader+: { batch_tokens: 1024 },
  trainer: common.trainer(epochs=8, metric='+LAS', lr=3e-3, transformer_lr=8e-5, layer_decay=0.9),
}
