PYTHON ?= python3.11
export PATH := $(CURDIR)/.venv/bin:$(PATH)
READY := .venv/.ready

.PHONY: run test lint airflow pins benchmarks

run: $(READY)
	skewlab crawl goodreads --practice
	skewlab crawl naver --practice
	skewlab run

test: $(READY)
	uv pip install --quiet --python .venv/bin/python -c constraints.txt -r tasks/skewlab/pins/spark.txt
	pytest -n 2 --dist loadfile

lint: $(READY)
	ruff check .
	ruff format --check .
	mypy
	lint-imports

airflow: $(READY)
	skewlab airflow

# About an hour. Needs SKEWLAB_MIRROR, Java and an idle machine.
benchmarks: run
	uv pip install --quiet --python .venv/bin/python -c constraints.txt -e ".[korean,spark]"
	python benchmarks/starting.py
	python benchmarks/matrix.py $(SKEWLAB_MIRROR)/imbalanced/goemotions_ekman.csv $(SKEWLAB_MIRROR)/imbalanced/mammography.csv
	python benchmarks/scale.py table 100000 1000000
	python benchmarks/scale.py texts 50000 500000
	python benchmarks/airflow.py parse
	python benchmarks/airflow.py run 22000
	python benchmarks/airflow.py payments 1000000
	python benchmarks/web.py . digits
	python benchmarks/covers.py speed
	python benchmarks/covers.py memory
	python benchmarks/reviews.py speed 100000
	python benchmarks/reviews.py memory
	python benchmarks/authors.py check
	python benchmarks/authors.py speed
	python benchmarks/dialogues.py
	python benchmarks/books.py
	python benchmarks/crawl.py

# After a change to tasks/skewlab/pins: the versions of everything that those libraries bring along.
pins: $(READY)
	uv pip compile --quiet --refresh-package skewlab --no-header --no-annotate --all-extras pyproject.toml -o constraints.txt

$(READY): pyproject.toml constraints.txt $(wildcard tasks/skewlab/pins/*.txt)
	test -x .venv/bin/uv || { $(PYTHON) -m venv .venv && .venv/bin/python -m pip install --quiet uv; }
	.venv/bin/uv pip install --quiet --python .venv/bin/python --compile-bytecode --refresh-package skewlab -c constraints.txt -e ".[dev,cluster]"
	touch $@
