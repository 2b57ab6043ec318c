"""The DAGs as Airflow parses them, against the graph as DVC reads it."""

import json
import sys

import pytest

from skewlab.base.errors import SkewlabError
from skewlab.orchestration.configuring import Setup
from skewlab.workspace import Workspace

PARSE = """
import json, sys
from airflow.dag_processing.dagbag import DagBag
from airflow.serialization.serialized_objects import DagSerialization

bag = DagBag("dags")
study = bag.dags.get("study_tiny")
tasks = [task for task in (study.tasks if study else ()) if hasattr(task, "stage")]
found = {
    "errors": list(bag.import_errors.values()),
    "dags": {name: DagSerialization.to_dict(dag) for name, dag in bag.dags.items()},
    "edges": sorted([getattr(up, "stage", "start"), task.stage] for task in tasks for up in task.upstream_list),
    "bare": [task.stage for task in tasks if not (task.retries and task.execution_timeout and task.doc_md)],
    "modules": sorted({name.partition(".")[0] for name in sys.modules}),
}
json.dump(found, open(sys.argv[1], "w"))
"""
DVC_EDGES = """
import json
from dvc.repo import Repo

edges = [[up.addressing, stage.addressing] for stage, up in Repo().index.graph.edges]
print(json.dumps(sorted(["start" if up.endswith(".dvc") else up, stage] for up, stage in edges)))
"""
CRAWL = """
import sys
from pathlib import Path
from skewlab.orchestration.crawls import crawl_dags

task = crawl_dags(Path.cwd())[1].get_task("crawl")
task.python = lambda module, arguments: print(*arguments, sep="\\n")
form = {"list": None, "shelf": sys.argv[1:], "genre": [], "max_books": 3, "max_pages": None}
try:
    task.execute({"params": form | {"pages": "/not/in/the/form"}})
except Exception as error:
    print(error)
task.execute({"params": form})
"""


def parse(lab, hash_seed="0"):
    lab.variables["PYTHONHASHSEED"] = hash_seed
    lab.ok(sys.executable, "-c", PARSE, path := lab.folder / "parsed.json")
    return json.loads(path.read_text())


@pytest.fixture(scope="module")
def stacked(unbuilt, tmp_path_factory):
    lab = unbuilt.copy(tmp_path_factory.mktemp("stacked"))
    with lab.params() as params:
        inputs = {"first": "features/tiny-table", "second": "experiments/tiny-logistic"}
        params["stacks"]["tiny-both"] = {"study": "tiny", "model": "logistic", **inputs}
    return lab


@pytest.fixture(scope="module")
def parsed(stacked):
    return parse(stacked)


def test_the_edges_are_those_of_dvc(stacked, parsed):
    assert ["train@tiny-logistic", "stack@tiny-both"] in parsed["edges"]
    assert parsed["edges"] == json.loads(stacked.ok(sys.executable, "-c", DVC_EDGES))


def test_every_task_has_retries_a_time_out_and_documentation(parsed):
    crawls = {f"crawl_{site}{kind}" for site in ("goodreads", "naver") for kind in ("", "_practice")}
    assert set(parsed["dags"]) == {"study_tiny", *crawls}
    assert parsed["errors"] == parsed["bare"] == []


def test_two_parses_serialise_alike(stacked, parsed):
    assert parse(stacked, hash_seed="1")["dags"] == parsed["dags"]


def test_parsing_imports_nothing_heavy(parsed):
    assert not {"tensorflow", "sklearn", "great_expectations", "dvc"} & set(parsed["modules"])


def test_a_mistake_in_the_parameters_is_an_import_error_that_names_it(fresh):
    with fresh.params() as params:
        params["experiments"]["tiny-logistic"]["stratgies"] = ["none"]
    (error,) = parse(fresh)["errors"]
    assert "Did you mean 'strategies'?" in error


def test_text_in_a_crawl_form_stays_one_argument(fresh):
    texts = ["a b; touch c", "--pages=/", "{{ ds }}$(id)"]
    output = fresh.ok(sys.executable, "-c", CRAWL, *texts).splitlines()
    assert any("Unknown field 'pages'" in line for line in output) and output.count("crawl") == 1
    shelves = [f"--shelf={text}" for text in texts]
    assert output[output.index("crawl") :][:-1] == [
        "crawl",
        "goodreads",
        "--practice",
        *shelves,
        "--max-books=3",
    ]


@pytest.mark.parametrize(
    ("options", "said"), [({"worker": True}, "--broker URL"), ({"broker": "redis://127.0.0.1"}, "--database")]
)
def test_half_a_cluster_is_refused(tmp_path, options, said):
    with pytest.raises(SkewlabError, match=said):
        Setup(Workspace(tmp_path), 8080, **options)
