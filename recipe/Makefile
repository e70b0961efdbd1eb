# Builds the default model. docs/model-card.md explains the steps.
#   make -f recipe/Makefile DATA=... WORK=... [CUDA_DEVICE=0]
# Finished steps are skipped and a killed training resumes, so run it again after an interruption.

RECIPE := $(abspath $(dir $(lastword $(MAKEFILE_LIST))))
ROOT := $(dir $(RECIPE))
ifeq ($(and $(DATA),$(WORK)),)
$(error give DATA, the folder of corpora, and WORK, a folder to work in)
endif
D := $(abspath $(DATA))
W := $(abspath $(WORK))
CUDA_DEVICE ?= -1

SHELL := bash
.SHELLFLAGS := -euo pipefail -c
.ONESHELL:
.DELETE_ON_ERROR:
.SECONDARY:
# Torch then spends less of each step on page faults.
export THP_MEM_ALLOC_ENABLE := 1

semeval = $(foreach domain,news text,$D/semeval16/$(domain).$1.conll)
MODERN := $D/modern/train.jsonl $D/modern/written.jsonl
WORDS := $(foreach set,gcdt medicine patents,$D/words/$(set).train.txt)
NAMES := $(foreach set,clue wikipedia weibo,$D/names/$(set).train.jsonl)
GOLD := $(call semeval,train) $(call semeval,dev) $(MODERN) $(WORDS) $(NAMES) $W/samples/msra.jsonl

$W/data:
	mkdir -p $W/samples $W/taught
	csdg init $W
	ln -s $D $@

$W/%sonnet: $(RECIPE)/%sonnet | $W/data
	cp $< $@

# A run resumes only from a checkpoint that is newer than all that it depends on.
$W/%/model.tar.gz: $W/%.jsonnet $W/corpora.libsonnet
	cd $W
	mode=--force
	for checkpoint in $*/training_state_*; do
	  if [ -e $$checkpoint ] && [ -z "$$(find $^ -newer $$checkpoint)" ]; then mode=--recover; fi
	done
	allennlp train $*.jsonnet -s $* $$mode --file-friendly-logging \
	  --overrides '{"trainer.cuda_device": $(CUDA_DEVICE)}'

$W/samples/msra.jsonl: $D/names/msra.train.jsonl | $W/data
	awk 'NR % 5 == 1' $< > $@

$W/groundwork/model.tar.gz: $(GOLD)
$W/teacher/model.tar.gz: $(GOLD) $D/modern/dev.jsonl $W/groundwork/model.tar.gz
