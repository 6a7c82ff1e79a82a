PYTHON ?= python3
PORT ?= 8420

BIN := .venv/bin
PIP := $(BIN)/python -m pip --quiet --disable-pip-version-check
# The tests start hundreds of processes, so the first to import a module must keep its bytecode.
PYTEST := PYTHONDONTWRITEBYTECODE= $(BIN)/pytest --numprocesses auto --maxprocesses 6 --dist worksteal

# Installs $(2) into the environment $(1). uv is several times quicker than pip, but it does not
# read pip's settings, so behind a mirror pip takes over.
install_into = $(BIN)/uv pip install --quiet --python $(1) $(2) || $(PIP) --python $(1) install $(2)

.PHONY: setup demo install check quick-test test lint reference

# From nothing to a first profile in your agent. Flags go in FLAGS, as in FLAGS='--port 8500'.
setup: install
	@$(BIN)/sync-hermes setup $(FLAGS)

# Show two profiles of a made-up team, and serve them.
demo: install
	@$(BIN)/sync-hermes demo --port $(PORT)

# Put the command in .venv/bin.
install: .venv/.installed

# Lint and types beside the quick tests. Each runs to its end, and either can fail it.
check: .venv/.installed-dev
	@$(MAKE) --no-print-directory --jobs 2 --keep-going lint quick-test

# All but the slow tests, which tests/tiers.py defines. They need no Hermes and no database server.
quick-test: .venv/.installed-dev
	$(PYTEST) --quiet -m 'not slow'

test: .venv/.installed-dev .venv-hermes/.installed
	$(PYTEST)

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Write docs/api.md from the registry.
reference: install
	$(BIN)/python -X utf8 -m sync_hermes.api.reference > docs/api.md

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed. Try: make PYTHON=python3.12")'
	@echo "Installing into .venv, which takes about a minute."
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(PIP) install uv==0.13.15

.venv/.installed: export UV_COMPILE_BYTECODE = 1
.venv/.installed: pyproject.toml constraints.txt | $(BIN)/uv
	$(call install_into,.venv,--constraint constraints.txt --editable .)
	$(BIN)/python -m compileall -q src
	@touch $@

.venv/.installed-dev: .venv/.installed
	$(call install_into,.venv,--constraint constraints.txt --editable '.[dev]')
	@touch $@

# The real Hermes, for the tests. It pins an older `mcp`, so it cannot share our environment.
.venv-hermes/.installed: | $(BIN)/uv
	$(PYTHON) -m venv --without-pip .venv-hermes
	$(call install_into,.venv-hermes,'hermes-agent[mcp]==0.19.0')
	@touch $@
