PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip --disable-pip-version-check install --quiet
# The oldest DuckDB that must be able to read our files. The tests run its shell.
OLD_DUCKDB := .venv/duckdb-1.4

.PHONY: demo test test-unit snapshots lint

demo: .venv/has-package
	$(BIN)/hashtagdb demo

# loadfile assigns each test module to one worker, so module-scoped fixtures are built once.
test: .venv/has-test
	$(BIN)/pytest --numprocesses auto --maxprocesses 8 --dist loadfile

test-unit: .venv/has-test
	$(BIN)/pytest tests/unit

snapshots: .venv/has-test
	UPDATE_SNAPSHOTS=1 $(BIN)/pytest tests/test_option_tables.py tests/test_public_api.py tests/test_recorded_results.py

lint: .venv/has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/sqlfluff lint sql
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache --no-logo

.venv/has-package: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 15) and "hashtagdb needs Python 3.15 or later. Name one with: make PYTHON=python3.15")'
	$(PYTHON) -m venv .venv
	@$(BIN)/python -c 'import sys; sys.exit(sys.version_info < (3, 15) and "The Python in .venv is too old. Delete that directory, and run make again.")'
	$(PIP) --editable .
	touch $@

.venv/has-test: .venv/has-package
	$(PIP) --editable '.[cluster,report]' --group test
	$(PIP) --upgrade --target $(OLD_DUCKDB) 'duckdb-cli==1.4.*'
	touch $@

.venv/has-lint: .venv/has-package
	$(PIP) --editable '.[cluster,report]' --group lint
	touch $@
