// Self-training ends on gold data alone.
local common = import 'training_configs/common.libsonnet';

(import 'best.jsonnet') {
  model+: { initializer: { archive: 'mixed/model.tar.gz' } },
  trainer: common.trainer(epochs=8, metric='+LF', lr=5e-4, transformer_lr=5e-5, layer_decay=0.9),
}
