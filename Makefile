# The first of these that runs.
PYTHON ?= $(shell for p in python3.11 python3.12; do $$p -V >/dev/null 2>&1 && echo $$p && exit; done; echo python3)
VENV := .venv
BIN := $(VENV)/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check

.PHONY: install test demo bench

install: $(VENV)/.installed

$(VENV)/.installed: requirements.txt setup.py
	@$(PYTHON) -c 'import sys; sys.exit(not (3, 11) <= sys.version_info[:2] <= (3, 12))' || { \
	  echo "Training needs Python 3.11 or 3.12, but $(PYTHON) is $$($(PYTHON) -V 2>&1)."; \
	  echo "Name one: make PYTHON=/path/to/python3.11"; exit 1; }
	$(PYTHON) -m venv $(VENV)
	$(PIP) -r requirements.txt
	$(PIP) --no-deps allennlp==2.10.1
	$(PIP) --no-deps --editable .
	touch $@

# In a folder of its own: once importable, it slows every allennlp command and asks for NLTK data.
$(VENV)/baselines: | $(VENV)/.installed
	$(PIP) --no-deps --target $@ allennlp-models==2.10.1
	mkdir -p $@/nltk_data/tokenizers/punkt/PY3 $@/nltk_data/corpora/wordnet

$(VENV)/peers: benchmarks/peers.txt | $(VENV)/.installed
	$(PIP) --no-deps --upgrade --target $@ -r $<
	touch $@

$(VENV)/spacy-model: | $(VENV)/.installed
	micromamba create --yes --quiet --no-deps --prefix $(abspath $@) --channel conda-forge spacy-model-zh_core_web_sm=3.8.0

test: install $(VENV)/baselines
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder

demo: install
	mkdir -p out
	$(BIN)/allennlp train fixtures/tiny.jsonnet -s out/tiny --force > out/demo.log 2>&1 || { tail out/demo.log; exit 1; }
	$(BIN)/allennlp evaluate out/tiny/model.tar.gz fixtures/dev.conll --output-file out/metrics.json >> out/demo.log 2>&1
	@cat out/metrics.json; echo
	$(BIN)/allennlp predict out/tiny/model.tar.gz fixtures/input.jsonl --silent --output-file out/parsed.jsonl >> out/demo.log 2>&1
	@head -n 1 out/parsed.jsonl
	$(BIN)/csdg parse --text "妈妈用锅熬小米。"

# DATA holds semeval16/, ud/, medical/ and entities/; see docs/speed.md.
DATA ?= ../shared/data
bench: install $(VENV)/baselines $(VENV)/peers $(VENV)/spacy-model
	$(BIN)/python -m benchmarks --data $(DATA) $(ARGS)
