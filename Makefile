PYTHON ?= python3
VENV := .venv

.PHONY: demo test lint install

demo: $(VENV)/.with-demo
	$(VENV)/bin/edged demo $(ARGS)

test: $(VENV)/.with-test
	$(VENV)/bin/pytest --numprocesses 2 --dist loadfile $(ARGS)

lint: $(VENV)/.with-test $(VENV)/.with-lint
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/mypy
	$(VENV)/bin/lint-imports

install: $(VENV)/.with-report

$(VENV)/bin/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.with-%: pyproject.toml | $(VENV)/bin/python
	$(VENV)/bin/python -m pip install --quiet --editable '.[$*]'
	touch $@
