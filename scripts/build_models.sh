#!/usr/bin/env bash
# Rebuilds the default model. docs/model-card.md explains the steps.
#   scripts/build_models.sh DATA WORK [CUDA_DEVICE] [BUNDLE]
# Finished steps are skipped and a killed one resumes, so run it again after an interruption.
bundle=$(realpath "${4:-$(dirname "$0")/../csdg_allennlp/runtime/default.csdg}")
source "$(dirname "$0")/steps.sh"

[ -e first.csdg ] || "$scripts/self_train.sh" "$data" . "$device"

# teach OUT FILE OPTION...: a few malformed sentences are named and left out.
teach() {
  [ -e "$1" ] || csdg teach "${@:2}" --cuda-device "$device" -o "$1" || [ -e "$1" ]
}

# The first model gives graphs to the other corpora, so that every sentence trains every head.
mkdir -p filled
awk 'NR % 9 == 0' data/names/msra.train.jsonl > msra.sample.jsonl
awk 'NR % 4 != 0' data/names/clue.train.jsonl > clue.sample.jsonl
for file in {msra,clue}.sample.jsonl data/names/{wikipedia,weibo}.train.jsonl data/words/*.train.txt; do
  name=$(basename "$file")
  teach "filled/${name%%.*}.jsonl" "$file" --input corpus --model first.csdg
done

train paper
train teacher
[ -e teacher.csdg ] || csdg export teacher/model.tar.gz -o teacher.csdg

for round in 1 2; do
  python "$scripts/choose_text.py" data $round > text-$round.txt
  teach taught-$round.jsonl text-$round.txt --input lines --model teacher.csdg --graph-model first.csdg
done

train student
[ -e student.csdg ] || csdg export student/model.tar.gz -o student.csdg

# On stories, the two small models together come close to the teacher, in a quarter of its time.
awk '!seen[$0]++ && FILENAME ~ /^data/' text-{1,2}.txt data/raw/{stories,prose}.txt > stories.txt
teach taught-stories.jsonl stories.txt --input lines --model student.csdg --model first.csdg

train graduate
python "$scripts/average.py" graduate student/model.tar.gz averaged.tar.gz
csdg export averaged.tar.gz --dev data/semeval16/{news,text}.dev.conll -o "$bundle"
