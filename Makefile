PYTHON ?= python3
BIN := .venv/bin

# Packages are compiled at first import. With this set, each process that a test starts does it again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test lint install lock

run:
	@$(PYTHON) scripts/run.py

test: lint
	$(BIN)/python scripts/browser.py
	$(BIN)/pytest -n 2 --dist loadfile

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

install: .venv/installed

.venv/installed: pyproject.toml requirements.lock
	$(PYTHON) scripts/install.py
	@touch $@

# Records the versions in .venv. torch's "+cpu" is dropped: other platforms have no such build.
lock:
	$(BIN)/pip list --format=freeze --exclude-editable --exclude pip | sed -E 's/\+cpu$$//' > requirements.lock
