PYTHON ?= python3
BIN := .venv/bin

.PHONY: run demo test lint install

run: install  ## the live service
	$(BIN)/marketdim serve

demo: install  ## a simulated market, with no network
	$(BIN)/marketdim demo

test: install
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --constraint constraints.txt --editable '.[cluster,dev]'
	touch $@
