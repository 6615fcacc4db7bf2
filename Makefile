PYTHON ?= python3
DATA ?= ../shared/data
BIN := .venv/bin
READY := .venv/.ready

.PHONY: demo test lint broker quality bench chaos config lock

demo: $(READY)
	$(BIN)/tracker demo $(ARGS)

test: lint
	$(BIN)/pytest $(ARGS)

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

broker: $(READY)
	$(BIN)/python -m tests.broker

quality: $(READY)
	$(BIN)/python -m benchmarks.quality $(DATA) $(ARGS)

bench: $(READY)
	$(BIN)/python -m benchmarks.speed $(DATA) $(ARGS)

chaos: $(READY)
	$(BIN)/python -m benchmarks.chaos $(DATA) $(ARGS)

config: $(READY)
	$(BIN)/python -m tracker.config.template > config.yaml

$(READY):
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@
