PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable
PYTEST := $(BIN)/python -m pytest --numprocesses auto --dist loadgroup

.PHONY: demo test test-full test-versions test-spawn test-windows lint docs

demo: .venv/plain.stamp
	$(BIN)/python -m lowbudget -m experiment=demo store=outputs/demo wandb=off
	$(BIN)/python -m lowbudget report store=outputs/demo

test: .venv/all.stamp
	$(PYTEST)

test-full: .venv/all.stamp
	$(PYTEST) -m "full or not full"

# Only the package's own dependencies are lowered. The tools of the tests are the newest that fit.
test-versions: .venv/all.stamp
	$(call test_with,3.12,lowest-direct)
	$(call test_with,3.13,highest)

define test_with
$(BIN)/uv venv --quiet --clear --seed --python $(1) .venv-$(2)
$(BIN)/uv pip compile --quiet --python .venv-$(2) --resolution $(2) --extra all pyproject.toml > .venv-$(2)/pins.txt
$(BIN)/uv pip install --quiet --compile-bytecode --python .venv-$(2) --constraint .venv-$(2)/pins.txt --editable '.[all,dev]'
.venv-$(2)/bin/python -m pytest --numprocesses auto --dist loadgroup -m "not full and not pinned"
endef

# The main tests, without what Windows or macOS lacks.
test-spawn: .venv/all.stamp
	PYTHONPATH=$(CURDIR)/tests/system/strict $(PYTEST) -m "full or not full" tests/system \
		tests/campaign/test_minimize.py tests/problems/test_command.py tests/store/test_journal.py

test-windows:
	tests/system/wine.sh -m pytest -m "full or not full" tests/system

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
