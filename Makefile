PYTHON ?= python3
BIN := .venv/bin

.PHONY: bench demo test lint packs

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@

demo: .venv/installed
	$(BIN)/notegate simulate

test: .venv/installed
	$(BIN)/pytest --numprocesses auto --maxprocesses 4

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# PARTS="side_by_side large_pack" runs only those.
bench: .venv/installed
	$(BIN)/pip install --quiet --editable '.[bench]'
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/python -m tests.benchmarks.speed $(PARTS)

packs: .venv/installed
	$(BIN)/python -m notegate_calibration.enrolment.shipped "$${NOTEGATE_NOTES:-../shared/notes}"
