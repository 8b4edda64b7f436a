PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
DEMO := build/demo

# The tests that take only seconds: readers, scoring, the table, questions and the models' floors.
QUICK := tests/formats tests/metrics tests/tasks/questions tests/tasks/test_event_cells.py \
	tests/tasks/test_names.py tests/tasks/test_status_of_rows.py tests/roles/test_status.py \
	tests/models/test_floors.py tests/test_packaging.py tests/test_structure.py

.PHONY: demo quick test lint docs benchmarks models

# Read a PDF and a mail into a store, and ask it two questions. Then train a model and score it.
demo: $(VENV)/.installed
	mkdir -p $(DEMO)
	$(BIN)/whodid events examples/reports -o $(DEMO)/reports.sqlite
	$(BIN)/whodid ask $(DEMO)/reports.sqlite "Who replaced the seal?"
	$(BIN)/whodid ask $(DEMO)/reports.sqlite "Did the council inspect the site?"
	$(BIN)/whodid train examples/train.jsonl -o $(DEMO)/model
	$(BIN)/whodid label examples/test.jsonl -m $(DEMO)/model -o $(DEMO)/labelled.jsonl
	$(BIN)/whodid score examples/test.jsonl $(DEMO)/labelled.jsonl

quick: lint
	$(BIN)/pytest -q -n 2 --dist loadfile $(QUICK)

test: $(VENV)/.installed-dev
	$(BIN)/pytest -n 2 --dist loadfile

lint: $(VENV)/.installed-dev node_modules/.package-lock.json
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npm run --silent lint

docs: $(VENV)/.installed-dev
	$(BIN)/python tools/references.py
	$(BIN)/mkdocs build

benchmarks: $(VENV)/.installed-dev
	$(BIN)/python benchmarks/all.py $(ARGS)

models: $(VENV)/.installed-dev
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 PYTHONPATH=tools $(BIN)/python -m rebuild $(ARGS)

$(VENV)/.installed: pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

# The tests are run against one release of PyTorch; users may have any that the extra allows.
$(VENV)/.installed-dev: $(VENV)/.installed
	$(BIN)/python -m pip install --quiet torch==2.13.0 --editable ".[dask,dev,encoder,plots,server,spacy]"
	touch $@

# Node only checks the pages' JavaScript, which is served as it is written.
node_modules/.package-lock.json: package-lock.json
	npm ci --no-audit --no-fund
