// Four layers of the earlier default model learn from the teacher's answers and from gold data.
local corpora = import 'corpora.libsonnet';
local common = import 'training_configs/common.libsonnet';
local epochs = 6;

(import 'training_configs/small.jsonnet') {
  embedder+:: { weights: 'random', piece_dropout: 0.03, architecture+: { hidden_dropout_prob: 0 } },
  dataset_reader+: { skip_invalid: true },  // CLUENER has a few nested names
  train_data_path: corpora.mix(epochs, [
    [3, corpora.taught(['raw'])],
    [2.5, corpora.taught(['varied'])],
    [4, corpora.modern('train')],
    [10, corpora.modern('written')],
    [9, corpora.taught(['news', 'text'])],
    [5, corpora.taught(['gcdt', 'medicine', 'patents'])],
    [0.8, corpora.names(['msra'])],
    [2.5, corpora.names(['clue'])],
    [3.5, corpora.names(['wikipedia', 'weibo'])],
  ]),
  validation_data_path: corpora.semeval('dev') + corpora.modern('dev'),
  model+: {
    heads+: { entities: { weight: 4 }, words: { weight: 2 }, events: { weight: 2 }, roles+: { weight: 1.5 } },
    initializer: { archive: 'start.csdg', layers: [0, 1, 4, 5] },
  },
  data_loader+: { batch_tokens: 2500, reuse_batches: false },
  trainer: common.trainer(epochs, ['+raw_LF', '+roles'], lr=1.5e-3, transformer_lr=1e-3) {
    learning_rate_scheduler+: { cut_frac: 0.03 },
    // The pairs are each seen seldom, and the heads are new.
    optimizer+: { parameter_groups+: [[['pairs\\.embedding', '^heads\\.(events|roles)\\.'], { lr: 3e-3 }]] },
    callbacks: [],
  },
}
