# Each target sets up all that it needs in .venv.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALLED := $(VENV)/.installed
WITH_TOOLS := $(VENV)/.installed-with-tools
PIP_INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable
PYTEST := $(BIN)/pytest -n auto --dist worksteal -q

.PHONY: demo install test-fast test test-slow test-all lint benchmark

demo: $(INSTALLED)
	$(BIN)/curvework demo demo --week 03-wages

install: $(INSTALLED)

test-fast: $(WITH_TOOLS)
	$(PYTEST) -m fast

test: $(WITH_TOOLS)
	$(PYTEST) -m "not slow"

test-slow: $(WITH_TOOLS)
	$(PYTEST) -m slow

test-all: test test-slow

lint: $(WITH_TOOLS)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: $(INSTALLED)
	$(BIN)/python -m benchmark $(ARGS)

$(INSTALLED): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "curvework needs Python 3.11 or later: make PYTHON=python3.11")'
	test -x $(BIN)/pip || $(PYTHON) -m venv $(VENV)
	$(PIP_INSTALL) .
	@touch $@

$(WITH_TOOLS): $(INSTALLED)
	$(PIP_INSTALL) '.[dev]'
	@touch $@
