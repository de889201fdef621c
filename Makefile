PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable
PYTEST := $(BIN)/python -m pytest --numprocesses auto --dist loadgroup

.PHONY: demo test test-full lint docs

demo: .venv/plain.stamp
	$(BIN)/python -m lowbudget -m experiment=demo store=outputs/demo wandb=off
	$(BIN)/python -m lowbudget report store=outputs/demo

test: .venv/all.stamp
	$(PYTEST)

test-full: .venv/all.stamp
	$(PYTEST) -m "full or not full"

lint: .venv/all.stamp
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/all.stamp
	$(BIN)/sphinx-build --fail-on-warning --quiet --fresh-env --doctree-dir .sphinx_cache docs site

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/plain.stamp: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) .
	touch $@

.venv/all.stamp: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) '.[all,dev]'
	touch $@
