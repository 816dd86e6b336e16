PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt

.PHONY: site test lint

site: .venv/.has-sitegen
	$(BIN)/sitegen build

test: .venv/.has-test
	$(BIN)/pytest -n auto --maxprocesses 4

lint: .venv/.has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

.venv/.has-sitegen: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(INSTALL) -e .
	touch $@

.venv/.has-test .venv/.has-lint: .venv/.has-%: .venv/.has-sitegen
	$(INSTALL) -e '.[$*]'
	touch $@
