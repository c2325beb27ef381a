MEDIA ?= ../shared/media
PYTHON ?= python3
BIN = .venv/bin
TORCH_TESTS = tests/training tests/shots/test_shots_training.py
BROWSER_TESTS = tests/server/test_server_browser.py
IN_BROWSER = $(BIN)/pytest -q --timeout 100 --timeout-method thread $(BROWSER_TESTS)

.PHONY: demo test lint web bench accuracy reproduce

demo: .venv/core
	$(BIN)/python examples/demo.py

# Torch and FAISS can crash in one process, so the training tests have their own.
# So do the browser's, which get two tries: Playwright's driver can hang beyond its own timeouts.
test: .venv/all
	$(BIN)/pytest -q -n auto --dist loadfile $(TORCH_TESTS:%=--ignore %) --ignore $(BROWSER_TESTS)
	$(BIN)/pytest -q $(TORCH_TESTS)
	$(IN_BROWSER) || $(IN_BROWSER)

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
