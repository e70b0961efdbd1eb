# What both scripts share. Sourced with DATA WORK [CUDA_DEVICE], it ends up inside WORK.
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
