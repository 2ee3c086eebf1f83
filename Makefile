# `make demo` and `make test` need only Python 3.11 or later: each sets up .venv by itself.
PYTHON ?= python3
VENV ?= .venv
EXTRAS ?= dev
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check

.PHONY: demo test bench lint format dev clean

demo: $(VENV)/.installed
	$(BIN)/basketry demo

test: dev
	$(BIN)/python -m pytest $(ARGS)

bench:
	@$(MAKE) --no-print-directory dev EXTRAS=bench
	$(BIN)/python -m benchmarks $(ARGS)

lint: dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: dev
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

dev: $(VENV)/.installed-$(EXTRAS)

clean:
	rm -rf .venv build dist .*_cache .hypothesis

$(VENV)/.created:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and \
		"basketry needs Python 3.11 or later. Name one: make PYTHON=python3.12 $(MAKECMDGOALS)")'
	$(PYTHON) -m venv $(VENV)
	@touch $@

$(VENV)/.installed: pyproject.toml $(VENV)/.created
	$(INSTALL) --editable .
	@touch $@

$(VENV)/.installed-$(EXTRAS): pyproject.toml $(VENV)/.created
	$(INSTALL) --editable '.[$(EXTRAS)]'
	@touch $@ $(VENV)/.installed
