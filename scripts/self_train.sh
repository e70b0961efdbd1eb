#!/usr/bin/env bash
# Trains `best` on gold graphs, and with the text that it parses, a first small model and a better `best`.
#   scripts/self_train.sh DATA WORK [CUDA_DEVICE]
source "$(dirname "$0")/steps.sh"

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

train first
csdg export first/model.tar.gz --dev news.dev.conll text.dev.conll -o first.csdg

train mixed
train self_trained
