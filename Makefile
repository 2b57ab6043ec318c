PYTHON ?= python3.11
export PATH := $(CURDIR)/.venv/bin:$(PATH)
READY := .venv/.ready

.PHONY: run test lint airflow pins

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

# After a change to tasks/skewlab/pins: the versions of everything that those libraries bring along.
pins: $(READY)
	uv pip compile --quiet --no-header --no-annotate --all-extras pyproject.toml -o constraints.txt

$(READY): pyproject.toml constraints.txt $(wildcard tasks/skewlab/pins/*.txt)
	test -x .venv/bin/uv || { $(PYTHON) -m venv .venv && .venv/bin/python -m pip install --quiet uv; }
	.venv/bin/uv pip install --quiet --python .venv/bin/python --compile-bytecode -c constraints.txt -e ".[dev,cluster]"
	touch $@
