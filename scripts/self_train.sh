#!/usr/bin/env bash
# Trains the accurate parser and rebuilds the default model. docs/model-card.md explains the steps.
#   scripts/build_models.sh DATA WORK [CUDA_DEVICE] [BUNDLE]
# Finished steps are skipped and a killed one resumes, so run it again after an interruption.
set -euo pipefail
project=$(cd "$(dirname "$0")/.." && pwd)
data=$(cd "${1:?the folder with semeval16/, entities/ and raw/}" && pwd)
mkdir -p "${2:?a folder to work in}"
device=${3:--1}
bundle=$(realpath "${4:-$project/csdg_allennlp/runtime/default.csdg}")
cd "$2"
csdg init . 2>/dev/null

lists=$data/entities/thuocl/THUOCL
[ -e kb.index ] || csdg kb build "$data/entities/typed.tsv" "${lists}_animal.txt=animal" \
  "${lists}_car.txt=vehicle" "${lists}_diming.txt=place" "${lists}_food.txt=food" \
  "${lists}_lishimingren.txt=human" "${lists}_medical.txt" --only-categories -o kb.index
for name in {news,text}.{train,dev}.conll; do
  csdg annotate "$data/semeval16/$name" --kb kb.index -o "$name"
done

# train NAME CONFIG CHANGES
train() {
  [ -e "$1.done" ] && return
  cat > "$1.jsonnet" <<END
local common = import 'training_configs/common.libsonnet';
local gold = ['news.train.conll', 'text.train.conll'];
local silver_and_gold(times) = ['silver.conll'] + std.repeat(gold, times);
(import 'training_configs/$2.jsonnet')
{ train_data_path: gold, validation_data_path: ['news.dev.conll', 'text.dev.conll'] }
{ $3 }
{ trainer+: { cuda_device: $device } }
END
  if compgen -G "$1/training_state_*" >/dev/null; then mode=--recover; else mode=--force; fi
  allennlp train "$1.jsonnet" -s "$1" "$mode" --file-friendly-logging
  touch "$1.done"
}

train best best ''

if [ ! -e silver.conll ]; then
  cat "$data"/raw/*.txt | awk '!seen[$0]++' > raw.txt
  csdg parse raw.txt --input lines --model best/model.tar.gz --cuda-device "$device" -o parsed.conll
  csdg annotate parsed.conll --kb kb.index -o silver.conll
fi

train small small 'train_data_path: silver_and_gold(2)'
csdg export small/model.tar.gz --dev news.dev.conll text.dev.conll -o "$bundle"

# Self-training: the big model learns from the parsed text too, and ends on gold data alone.
train mixed best "
  train_data_path: silver_and_gold(6),
  data_loader+: { batch_tokens: 10000, reuse_batches: true },
  trainer: common.trainer(epochs=3, metric='+LF', lr=2e-3, transformer_lr=2e-4, layer_decay=0.9)"
train self_trained best "
  model+: { initializer: { archive: 'mixed/model.tar.gz' } },
  trainer: common.trainer(epochs=8, metric='+LF', lr=5e-4, transformer_lr=5e-5, layer_decay=0.9)"
