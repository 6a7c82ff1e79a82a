PYTHON ?= python3
PORT ?= 8420

BIN := .venv/bin
INSTALL := -m pip install --quiet --disable-pip-version-check

.PHONY: setup demo install test lint reference

# From nothing to a first profile in your agent. Flags go in FLAGS, as in FLAGS='--port 8500'.
setup: install
	@$(BIN)/sync-hermes setup $(FLAGS)

# Show two profiles of a made-up team, and serve them.
demo: install
	@$(BIN)/sync-hermes demo --port $(PORT)

# Put the command in .venv/bin.
install: .venv/.installed

# Compiled first, since the tests start hundreds of processes, which may not write bytecode.
test: .venv/.installed-dev .venv-hermes/.installed
	$(BIN)/python -m compileall -q src
	$(BIN)/pytest --numprocesses auto --maxprocesses 6 --dist worksteal

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Write docs/api.md from the registry.
reference: install
	$(BIN)/python -X utf8 -m sync_hermes.api.reference > docs/api.md

.venv/.installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed. Try: make PYTHON=python3.12")'
	@echo "Installing into .venv, which takes a minute or two."
	$(PYTHON) -m venv .venv
	$(BIN)/python $(INSTALL) --constraint constraints.txt --editable .
	@touch $@

.venv/.installed-dev: .venv/.installed
	$(BIN)/python $(INSTALL) --constraint constraints.txt --editable '.[dev]'
	@touch $@

# The real Hermes, for the tests. It pins an older `mcp`, so it cannot share our environment.
.venv-hermes/.installed:
	$(PYTHON) -m venv .venv-hermes
	.venv-hermes/bin/python $(INSTALL) 'hermes-agent[mcp]==0.19.0'
	@touch $@
