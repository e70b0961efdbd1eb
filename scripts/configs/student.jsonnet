// The first model, further trained on the teacher's answers and on gold data.
local corpora = import 'corpora.libsonnet';
local common = import 'training_configs/common.libsonnet';
local epochs = 4;

(import 'training_configs/small.jsonnet') {
  embedder+:: { weights: 'random', piece_dropout: 0.03, architecture+: { hidden_dropout_prob: 0 } },
  dataset_reader+: { skip_invalid: true },  // CLUE has a few nested names
  train_data_path: corpora.mix(epochs, [
    [1.6, 'taught-1.jsonl'],
    [5, corpora.gold('train')],
    [3, corpora.filled(['gcdt', 'medicine', 'patents'])],
    [0.7, corpora.names(['msra'])],
    [3, corpora.names(['clue', 'wikipedia', 'weibo'])],
  ]),
  validation_data_path: corpora.gold('dev') + ['data/names/wikipedia.dev.jsonl'],
  model+: {
    heads: { entities: { weight: 4 }, words: { weight: 2 } },
    initializer: { archive: 'first.csdg', temperature: 1.5 },
  },
  data_loader+: { batch_tokens: 2000, reuse_batches: false },
  trainer: common.trainer(epochs, ['+raw_LF', '+entities'], lr=1.2e-3, transformer_lr=7e-4, layers=6) {
    // These are new.
    optimizer+: { parameter_groups+: [[['pairs\\.embedding', '^heads\\.entities\\.'], { lr: 3e-3 }]] },
    callbacks: [],
  },
}
