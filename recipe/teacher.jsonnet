// BERT goes on from the groundwork, mostly on modern text, and learns events and roles too.
local corpora = import 'corpora.libsonnet';
local common = import 'training_configs/common.libsonnet';
local groundwork = import 'groundwork.jsonnet';
local epochs = 5;

groundwork {
  train_data_path: corpora.mix(epochs, [
    [3.5, corpora.semeval('train')],
    [3.4, corpora.modern('train')],
    [7, corpora.modern('written')],
    [0.5, corpora.words(['gcdt', 'medicine', 'patents'])],
    [0.3, corpora.names(['wikipedia', 'weibo'])],
    [0.1, corpora.names(['clue'])],
    [0.08, 'samples/msra.jsonl'],
  ]),
  validation_data_path: corpora.semeval('dev') + corpora.modern('dev'),
  model+: {
    heads+: { events: { weight: 2 }, roles: { weight: 1.5 } },
    initializer: { archive: 'groundwork/model.tar.gz' },
  },
  trainer: common.trainer(epochs, ['+raw_LF', '+roles'], lr=1.5e-3, transformer_lr=1.3e-4, layer_decay=0.9) {
    learning_rate_scheduler+: { cut_frac: 0.04 },
    no_grad: groundwork.trainer.no_grad,
    callbacks: [],
  },
}
