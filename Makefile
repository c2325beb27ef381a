MEDIA ?= ../shared/media
PYTHON ?= python3
BIN = .venv/bin
TORCH_TESTS = tests/training tests/shots/test_shots_training.py

.PHONY: demo test lint web bench accuracy reproduce

demo: .venv/core
	$(BIN)/python examples/demo.py

# Torch and FAISS can crash in one process, so the training tests have their own.
test: .venv/all
	$(BIN)/pytest -q -n auto --dist loadfile $(TORCH_TESTS:%=--ignore %)
	$(BIN)/pytest -q $(TORCH_TESTS)

lint: .venv/all
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

web:
	cd web && npm ci && npm run check && npm run build

bench: .venv/core
	$(BIN)/pip install --quiet psutil
	$(BIN)/python benchmarks/speed.py $(MEDIA)

accuracy: .venv/core
	$(BIN)/python benchmarks/accuracy.py $(MEDIA) test

reproduce: .venv/all
	$(BIN)/python benchmarks/reproduce.py $(MEDIA)

.venv/core: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/all: .venv/core
	$(BIN)/pip install --quiet --no-compile --editable ".[train,cluster,dev]"
	touch $@
