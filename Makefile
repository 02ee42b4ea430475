PYTHON ?= python3
BIN := .venv/bin
export DO_NOT_TRACK := 1

.PHONY: build test test-accuracy test-browser test-warehouses lint docs picture bench

build: .venv/.base
	$(BIN)/dbt build
	$(BIN)/dbt --quiet show --limit 100 --inline "select experiment_id as test, segment, \
		cast(round(100 * raw_effect, 2) as text) || ' +/- ' || round(100 * raw_se, 2) as raw_points, raw_rank, \
		cast(round(100 * shrunk_effect, 2) as text) || ' +/- ' || round(100 * posterior_se, 2) as shrunk_points, shrunk_rank \
		from {{ ref('shrinkage__segments') }} where experiment_id in ('A', 'B') order by test, raw_rank"
	$(BIN)/ab-shrinkage report

test: .venv/.base
	$(BIN)/pytest -n 2

test-accuracy: .venv/.base
	$(BIN)/pytest -n 2 --dist load -m accuracy

test-browser: .venv/.all
	$(BIN)/pytest -m browser

test-warehouses: .venv/.all
	$(BIN)/pytest -m warehouse

lint: .venv/.all
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/sqlfluff lint models tests/dbt
	$(BIN)/python -m lint.jinja_rules
	PYTHONPATH=tests/python $(BIN)/python -m lint.compiled_sql

docs: .venv/.base
	$(BIN)/python tests/python/support/column_reference.py

picture: build .venv/.all
	$(BIN)/ab-shrinkage report --experiment B --output target/picture.html
	$(BIN)/python tests/python/support/browsers.py target/picture.html docs/report.png

bench: .venv/.all
	PYTHONPATH=tests/python $(BIN)/python -m benchmarks $(ONLY)

.venv/.base: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[duckdb,report,test]'
	touch $@

.venv/.all: .venv/.base
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[duckdb,report,test,postgres,spark,dev]'
	touch $@
