PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
UV := $(shell command -v uv)
INSTALL := $(if $(UV),uv pip install --compile-bytecode --python $(BIN)/python,$(BIN)/python -m pip install) -q

.PHONY: demo test test-slow lint bench

demo: $(VENV)/.core
	$(BIN)/scgrid demo --out out/demo

test: $(VENV)/.test
	$(BIN)/pytest -q -n 2 --dist loadgroup -m "not slow"

test-slow: $(VENV)/.test
	$(BIN)/pytest -q -n 2 --dist loadgroup -m slow

lint: $(VENV)/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(VENV)/.test
	$(BIN)/python -m benchmarks

$(BIN)/python:
	$(if $(UV),uv venv --seed --python $(PYTHON),$(PYTHON) -m venv) $(VENV)

$(VENV)/.core: pyproject.toml | $(BIN)/python
	$(INSTALL) -e .
	touch $@

# Any extra of pyproject.toml: .test, .lint, .deep
$(VENV)/.%: pyproject.toml | $(BIN)/python
	$(INSTALL) -e ".[$*]"
	touch $@
