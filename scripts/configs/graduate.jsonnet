// The student, further trained on more text and on stories. The default model is the two averaged.
local corpora = import 'corpora.libsonnet';
local epochs = 4;

(import 'student.jsonnet') {
  train_data_path: corpora.mix(epochs, [
    [1, 'taught-1.jsonl'],
    [1.8, 'taught-2.jsonl'],
    [1.5, 'taught-stories.jsonl'],
    [8, corpora.gold('train')],
    [5, corpora.filled(['gcdt', 'medicine', 'patents'])],
    [0.3, corpora.names(['msra'])],
    [2, corpora.names(['clue'])],
    [4, corpora.names(['wikipedia', 'weibo'])],
  ]),
  model+: { initializer: { archive: 'student/model.tar.gz' } },
  data_loader+: { batch_tokens: 2500 },
  trainer+: { num_epochs: epochs },
}
