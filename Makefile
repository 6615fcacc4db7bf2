PYTHON ?= python3
DATA ?= ../shared/data
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt

.PHONY: demo test lint broker fit quality simulation bench chaos generated lock

demo: .venv/.compiled
	$(BIN)/tracker demo $(ARGS)

# Compiled loops don't check bounds, so the property tests run a second time with the checks on.
test: lint .venv/.model .venv/.compiled
	$(BIN)/pytest --numprocesses 2 --dist loadgroup -m "not chaos" $(ARGS)
	NUMBA_BOUNDSCHECK=1 NUMBA_CACHE_DIR=.cache/bounds $(BIN)/pytest -m property

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

broker: .venv/.dev
	$(BIN)/python -m tests.broker

fit: .venv/.peers
	OPENBLAS_NUM_THREADS=1 $(BIN)/python -m benchmarks.fitting $(DATA) $(ARGS)

quality: .venv/.peers
	$(BIN)/python -m benchmarks.quality $(DATA) $(ARGS)

simulation: .venv/.peers
	$(BIN)/python -m benchmarks.simulation $(ARGS)

bench: .venv/.peers .venv/.model
	$(BIN)/python -m benchmarks.speed $(DATA) $(ARGS)

chaos: .venv/.dev .venv/.compiled
	$(BIN)/pytest -m chaos
	$(BIN)/python -m benchmarks.chaos $(DATA) $(ARGS)

generated: .venv/.dev
	$(BIN)/python -m tracker.config.template > config.yaml
	$(BIN)/python -m deploy.schemas.generate

lock: .venv/.dev
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --all-extras --no-header --no-annotate \
		pyproject.toml --output-file constraints.txt

.venv/.product: pyproject.toml constraints.txt
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(INSTALL) --editable .
	$(BIN)/python -m compileall -q tracker
	touch $@

# Fills Numba's cache, so that no command or test has to.
.venv/.compiled: .venv/.product $(shell find tracker -name '*.py')
	$(BIN)/python -c 'from tracker.api import warm_up; warm_up()'
	touch $@

.venv/.dev: .venv/.product
	$(INSTALL) --editable '.[dev]'
	touch $@

.venv/.peers: .venv/.dev
	$(INSTALL) --editable '.[peers]'
	touch $@

# spaCy's English model is optional: without it, the tests that need it skip.
.venv/.model: .venv/.product
	if command -v micromamba >/dev/null; then \
		micromamba create --quiet --yes --no-deps --prefix $(CURDIR)/.cache/model -c conda-forge spacy-model-en_core_web_sm \
		&& find .cache/model -name 'en_core_web_sm*' -type d -prune \
			-exec cp -R {} "$$($(BIN)/python -c 'import site; print(site.getsitepackages()[0])')" \; ; \
	else $(BIN)/python -m spacy download en_core_web_sm; fi && touch $@ || true
