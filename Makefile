PYTHON ?= python3
BIN := .venv/bin

.PHONY: run demo test lint install

run: install  ## the live service; options go in ARGS, as in: make run ARGS='--port 8080'
	$(BIN)/marketdim serve $(ARGS)

demo: install  ## a simulated market, with no network
	$(BIN)/marketdim demo $(ARGS)

# The tests start hundreds of processes, which should neither compile the code anew nor spin in idle threads.
test: export PYTHONDONTWRITEBYTECODE =
test: export OPENBLAS_THREAD_TIMEOUT = 4
test: export OMP_WAIT_POLICY = passive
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
