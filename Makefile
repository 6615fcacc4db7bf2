PYTHON ?= python3
DATA ?= ../shared/data
BIN := .venv/bin
PIP := $(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt
# uv is several times quicker. pip steps in where only its own settings lead to an index.
install = $(BIN)/uv pip install --quiet --python $(BIN)/python --constraint constraints.txt $(1) || $(PIP) $(1)

# Or each process that a test starts would compile its imports anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test suite bounds lint broker fit quality simulation bench chaos generated lock

demo: .venv/.compiled
	$(BIN)/tracker demo $(ARGS)

test: .venv/.dev .venv/.model
	$(MAKE) --no-print-directory -j 3 suite bounds lint

# More workers than cores, as many tests wait for a server.
suite: .venv/.dev .venv/.model .venv/.compiled
	$(BIN)/pytest --numprocesses 4 --dist loadgroup -m "not chaos" $(ARGS)

# Compiled loops don't check bounds, so the property tests run a second time with the checks on.
bounds: .venv/.dev .venv/.model
	NUMBA_BOUNDSCHECK=1 NUMBA_CACHE_DIR=.cache/bounds nice $(BIN)/pytest --quiet -m property

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	nice $(BIN)/mypy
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
	$(PIP) uv
	$(call install,--editable .)
	$(BIN)/python -m compileall -qq -j 0 -x /tests/ tracker .venv/lib || true
	touch $@

# Fills Numba's cache, so that no command or test has to.
.venv/.compiled: .venv/.product $(shell find tracker -name '*.py')
	$(BIN)/python -c 'from tracker.api import warm_up; warm_up()'
	touch $@

.venv/.dev: .venv/.product
	$(call install,--editable '.[dev]')
	touch $@

.venv/.peers: .venv/.dev
	$(call install,--editable '.[peers]')
	touch $@

# spaCy's English model is optional: without it, the tests that need it skip.
.venv/.model: .venv/.product
	if command -v micromamba >/dev/null; then \
		micromamba create --quiet --yes --no-deps --prefix $(CURDIR)/.cache/model -c conda-forge spacy-model-en_core_web_sm \
		&& find .cache/model -name 'en_core_web_sm*' -type d -prune \
			-exec cp -R {} "$$($(BIN)/python -c 'import site; print(site.getsitepackages()[0])')" \; ; \
	else $(BIN)/python -m spacy download en_core_web_sm; fi && touch $@ || true
