PYTHON ?= python3
BIN := .venv/bin

.PHONY: lab test

# In a container: make lab ARGS="--ip 0.0.0.0"
lab: .venv/installed
	$(BIN)/workbench lab . $(ARGS)

test: .venv/installed-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy
	PATH="$(CURDIR)/$(BIN):$$PATH" $(BIN)/pytest --nbval --nbval-current-env tests workbench notebooks

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --editable .
	touch $@

.venv/installed-test: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --editable ".[test]"
	touch $@ .venv/installed
