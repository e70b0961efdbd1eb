# Builds the default model as WORK/default.csdg. docs/model-card.md explains the steps.
#   make -f recipe/Makefile DATA=... WORK=... [CUDA_DEVICE=0]
# Finished steps are skipped and a killed training resumes, so run it again after an interruption.

ifeq ($(and $(DATA),$(WORK)),)
$(error give DATA, the folder of corpora, and WORK, a folder to work in)
endif
RECIPE := $(abspath $(dir $(lastword $(MAKEFILE_LIST))))
ROOT := $(abspath $(RECIPE)/..)
D := $(abspath $(DATA))
W := $(abspath $(WORK))
CUDA_DEVICE ?= -1
# The earlier default model, which the student starts from, is the one of this commit.
START_COMMIT := 2474994

SHELL := bash
.SHELLFLAGS := -euo pipefail -c
.ONESHELL:
.DELETE_ON_ERROR:
.SECONDARY:
# Torch then spends less of each step on page faults.
export THP_MEM_ALLOC_ENABLE := 1

semeval = $(foreach domain,news text,$D/semeval16/$(domain).$1.conll)
MODERN := $D/modern/train.jsonl $D/modern/written.jsonl
WORD_SETS := gcdt medicine patents
WORDS := $(WORD_SETS:%=$D/words/%.train.txt)
NAMES := $(foreach set,clue wikipedia weibo msra,$D/names/$(set).train.jsonl)
GOLD := $(call semeval,train) $(call semeval,dev) $(MODERN) $D/modern/dev.jsonl $(WORDS) $(NAMES)

# The files of raw/ that the teacher labels, each with the thousands of characters to take.
RAW := press.2200 headlines.250 law.300 reviews.400 wikipedia.300 news.250 apps.70 science.70 \
  stories.750 prose.250
VARIED_SENTENCES := 14000

.PHONY: all
all: $W/default.csdg

# The work folder, and the configs in it.

$W/data:
	mkdir -p $W/{samples,text,taught,training_configs}
	echo csdg_allennlp.plugin > $W/.allennlp_plugins
	ln -s $D $@

$W/training_configs/%: $(ROOT)/training_configs/% | $W/data
	cp $< $@

$W/%sonnet: $(RECIPE)/%sonnet | $W/data
	cp $< $@

# A training resumes only from a checkpoint that is newer than all that it depends on.
SHARED_CONFIGS := $W/corpora.libsonnet $W/training_configs/common.libsonnet $W/training_configs/best.jsonnet
$W/%/model.tar.gz: $W/%.jsonnet $(SHARED_CONFIGS) $(GOLD)
	cd $W
	mode=--force
	for checkpoint in $*/training_state_*; do
	  if [ -e $$checkpoint ] && [ -z "$$(find $^ -newer $$checkpoint)" ]; then mode=--recover; fi
	done
	allennlp train $*.jsonnet -s $* $$mode --file-friendly-logging \
	  --overrides '{"trainer.cuda_device": $(CUDA_DEVICE)}'

# The teacher: BERT, in two trainings.

$W/samples/msra.jsonl: $D/names/msra.train.jsonl | $W/data
	awk 'NR % 5 == 1' $< > $@

$W/groundwork/model.tar.gz: $W/samples/msra.jsonl
$W/teacher/model.tar.gz: $W/groundwork/model.tar.gz

$W/teacher.csdg: $W/teacher/model.tar.gz
	csdg export $< -o $@

# What the teacher labels: raw text, varied sentences, and the layers that gold corpora lack.

$W/text/varied.txt: $(RECIPE)/vary_text.py $D/modern/train.jsonl | $W/data
	python $^ $(VARIED_SENTENCES) > $@

.SECONDEXPANSION:
$W/text/%.txt: $(RECIPE)/choose_text.py $D/raw/$$(basename $$*).txt $(GOLD) | $W/data
	python $< $D $(subst ., ,$*) > $@

$W/start.csdg: | $W/data
	git -C $(ROOT) show $(START_COMMIT):csdg_allennlp/runtime/default.csdg > $@

# The earlier model shares in the graphs, which gains about a point of LF on news.
TEACHERS := $W/teacher.csdg $W/start.csdg
TEACH = csdg teach $< --model $W/teacher.csdg --graph-model $W/start.csdg \
  --cuda-device $(CUDA_DEVICE) -o $@

$(patsubst %,$W/taught/%.jsonl,$(RAW) varied): $W/taught/%.jsonl: $W/text/%.txt $(TEACHERS)
	$(TEACH) --input lines

$W/taught/news.jsonl $W/taught/text.jsonl: $W/taught/%.jsonl: $D/semeval16/%.train.conll $(TEACHERS)
	$(TEACH) --input corpus

$(WORD_SETS:%=$W/taught/%.jsonl): $W/taught/%.jsonl: $D/words/%.train.txt $(TEACHERS)
	$(TEACH) --input corpus

$W/taught/raw.jsonl: $(RAW:%=$W/taught/%.jsonl)
	cat $^ > $@

# The student, which becomes the default model.

$W/student/model.tar.gz: $W/start.csdg $W/training_configs/small.jsonnet \
  $(patsubst %,$W/taught/%.jsonl,raw varied news text $(WORD_SETS))

$W/default.csdg: $W/student/model.tar.gz
	csdg export $< --dev $(call semeval,dev) --events-dev $D/modern/dev.jsonl -o $@
