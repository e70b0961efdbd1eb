#!/usr/bin/env bash
# Trains `best` on gold graphs, and then a better one with the text that it parses.
#   scripts/self_train.sh DATA WORK [CUDA_DEVICE]
set -euo pipefail
scripts=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
data=$(cd "${1:?the folder of corpora}" && pwd)
mkdir -p "${2:?a folder to work in}"
device=${3:--1}
cd "$2"
csdg init . 2>/dev/null
ln -sfn "$data" data
cp "$scripts"/configs/* .

# train NAME: trains NAME.jsonnet into NAME/. A finished run is skipped and a killed one resumes.
train() {
  [ -e "$1.done" ] && return
  if compgen -G "$1/training_state_*" >/dev/null; then mode=--recover; else mode=--force; fi
  allennlp train "$1.jsonnet" -s "$1" "$mode" --file-friendly-logging \
    --overrides "{\"trainer.cuda_device\": $device}"
  touch "$1.done"
}

lists=data/entities/thuocl/THUOCL
[ -e kb.index ] || csdg kb build data/entities/typed.tsv "${lists}_animal.txt=animal" \
  "${lists}_car.txt=vehicle" "${lists}_diming.txt=place" "${lists}_food.txt=food" \
  "${lists}_lishimingren.txt=human" "${lists}_medical.txt" --only-categories -o kb.index
for name in {news,text}.{train,dev}.conll; do
  csdg annotate "data/semeval16/$name" --kb kb.index -o "$name"
done

train best

if [ ! -e silver.conll ]; then
  cat data/raw/{news,prose,stories,wikipedia}.txt | awk '!seen[$0]++' > raw.txt
  csdg parse raw.txt --input lines --model best/model.tar.gz --cuda-device "$device" -o parsed.conll
  csdg annotate parsed.conll --kb kb.index -o silver.conll
fi

train mixed
train self_trained
