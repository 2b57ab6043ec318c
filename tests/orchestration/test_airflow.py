"""One real Airflow, used as a person would. The last test stops it."""

import json
import shutil
import signal
from urllib.parse import urlsplit

import psutil
import pytest
from selenium.common import WebDriverException
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import WebDriverWait

from graph.lab import PATIENCE, is_alive, wait_for, write_table
from orchestration.server import Airflow, free_port, started

TRAIN = "train@tiny-logistic"


@pytest.fixture(scope="module")
def lab(unbuilt, tmp_path_factory):
    lab = unbuilt.copy(tmp_path_factory.mktemp("airflow"))
    with lab.params() as params:  # no mistake in a DAG may send a test to the real sites
        nowhere = f"http://127.0.0.1:{free_port()}"
        params["crawl"] = {"goodreads": {"url": nowhere}, "naver": {"url": nowhere, "widget_url": nowhere}}
    return lab


@pytest.fixture(scope="module")
def airflow(lab):
    lab.variables["AIRFLOW__API__HOST"] = "127.0.0.2"  # meant for another Airflow
    with started(lab, "--port", free_port()) as server:
        yield Airflow(*server)


def add_study(lab, name, path):
    shutil.copy(lab.root / "expectations/tiny.json", lab.root / f"expectations/{name}.json")
    with lab.params() as params:
        params["studies"][name] = dict(params["studies"]["tiny"]) | {"data": {"path": path, "label": "y"}}
        params["features"][name] = {"study": name, "extractor": "table"}
        params["experiments"][name] = {"study": name, "features": name, "model": "logistic"}


def test_a_person_triggers_a_study_and_reads_its_report(lab, airflow, browser, fresh):
    wait = WebDriverWait(browser, PATIENCE, ignored_exceptions=[WebDriverException]).until

    def click(selector):
        wait(lambda _: browser.find_element(By.CSS_SELECTOR, selector).click() or True)

    def tab_shows(route, text):
        click(f"a[href$='/plugin/{route}']")
        wait(lambda _: browser.switch_to.frame(browser.find_element(By.TAG_NAME, "iframe")) or True)
        wait(lambda _: text in browser.find_element(By.TAG_NAME, "body").text)
        browser.switch_to.default_content()

    assert airflow.runs("study_tiny") == []
    browser.get(f"{airflow.url}/dags/study_tiny")
    wait(lambda _: browser.find_element(By.NAME, "username")).send_keys(airflow.user)
    browser.find_element(By.NAME, "password").send_keys(airflow.password + "\n")
    click("[data-testid=trigger-dag-button]")
    wait(lambda _: browser.find_element(By.ID, "element_strategies"))
    # The button ignores a click while the form loads, and while a click that it took is on its way.
    submit = "[data-testid=trigger-dag-submit]"
    (run,) = wait(
        lambda _: airflow.runs("study_tiny") or browser.find_element(By.CSS_SELECTOR, submit).click()
    )
    fresh.ok("dvc", "repro")
    assert airflow.outcome(run)["state"] == "success"
    assert set(airflow.states(run).values()) == {"success"}

    assert airflow.outcome(run)["note"] == "Stages run: 9. Up to date: 0."
    tab_shows("report", "is recommended")
    click("a[href$='/details']")
    tab_shows("data-docs", "tiny: rows")
    assert airflow.page(run, "table.csv").text == lab.table == fresh.table
    assert not lab.stale
    events = [json.loads(entry["message"])["message"] for entry in browser.get_log("performance")]
    urls = [urlsplit(each["params"]["request"]["url"]) for each in events if "request" in each["params"]]
    assert {url.hostname for url in urls if url.scheme.startswith("http")} == {"127.0.0.1"}


def test_overrides_leave_the_files_alone_and_a_cleared_task_sees_stale_inputs(lab, airflow):
    lab.ok("skewlab", "run", "tiny")
    names = ("params.yaml", "dvc.lock", "reports/tiny/table.csv", ".git/index", ".git/HEAD")
    before = [(lab.root / name).read_bytes() for name in names]
    form = {"experiments": ["logistic"], "strategies": ["none", "threshold"], "seed": 7}
    varied, plain = airflow.trigger("study_tiny", **form), airflow.trigger("study_tiny")
    varied, plain = airflow.outcome(varied), airflow.outcome(plain)
    assert varied["state"] == plain["state"] == "success"
    assert varied["end_date"] <= plain["start_date"] or plain["end_date"] <= varied["start_date"]
    assert [(lab.root / name).read_bytes() for name in names] == before

    table = airflow.page(varied, "table.csv").text
    assert "threshold" in table and "naive_bayes" not in table and "class_weight" not in table
    assert table.strip() == lab.ok("git", "show", "skewlab-results/tiny:reports/tiny/table.csv").strip()
    assert form.items() <= airflow.page(varied, "run.json").json()["form"].items()
    assert "left out" in airflow.log(varied, "train.tiny-naive_bayes")
    assert {name for name, state in airflow.states(plain).items() if state != "skipped"} == {
        "start",
        "finish",
    }
    assert f"{TRAIN} is up to date" in airflow.log(plain, "train.tiny-logistic")

    with lab.params() as params:
        params["studies"]["tiny"]["split"]["folds"] = 4
    clear = {"dry_run": False, "only_failed": False, "task_ids": ["refit"], "dag_run_id": plain["dag_run_id"]}
    airflow.call("POST", "dags/study_tiny/clearTaskInstances", clear)
    assert airflow.outcome(plain)["state"] == "failed"
    assert "split@tiny is out of date" in airflow.log(plain, "refit")


def test_an_asset_starts_a_new_study_whose_failed_validation_is_not_retried(lab, airflow):
    (lab.root / "snapshots").mkdir(exist_ok=True)
    write_table(lab.root / "snapshots/few.csv", rows=1)
    add_study(lab, "few", "snapshots/few.csv")
    assert airflow.runs("study_few") == []
    (asset,) = airflow.call("GET", "assets?name_pattern=few")["assets"]
    airflow.call("POST", "assets/events", {"asset_id": asset["id"]})
    (run,) = wait_for(lambda: airflow.runs("study_few"), "the run")
    assert (run["run_type"], run["logical_date"]) == ("asset_triggered", None)
    assert airflow.outcome(run)["state"] == "failed"
    tasks = airflow.tasks(run)
    assert (tasks["validate"]["state"], tasks["validate"]["try_number"]) == ("failed", 1)
    assert tasks["train.few"]["state"] == "upstream_failed"

    page = airflow.page(run, "data_docs")
    assert page.text == (lab.root / "reports/few/data_docs/rows.html").read_text()
    assert "default-src 'none'" in page.headers["Content-Security-Policy"]
    assert airflow.page(run, "data_docs/rows.html", headers={"Authorization": None}).status_code == 401
    for path in ("index.html", "..%2F..%2F..%2Fparams.yaml"):
        assert airflow.page(run, path).status_code == 404


def test_a_crawl_starts_its_studies_only_when_it_found_something_new(lab, airflow):
    lab.ok("skewlab", "add", "reviews_practice")
    assert airflow.runs("study_reviews_practice") == airflow.runs("crawl_naver_practice") == []
    paused = {name for name, dag in airflow.dags().items() if dag["is_paused"]}
    assert paused == {"crawl_goodreads", "crawl_naver"}
    for expected in ("success", "skipped"):
        run = airflow.outcome(airflow.trigger("crawl_naver_practice"))
        assert airflow.states(run) == {"crawl": expected}
    assert (lab.root / "snapshots/naver-practice.dvc").exists()
    (study,) = wait_for(lambda: airflow.runs("study_reviews_practice"), "the study")
    assert study["run_type"] == "asset_triggered"
    assert airflow.outcome(study)["state"] == "success"
    assert "Synthetic data" in airflow.page(study, "index.html").text
    assert airflow.call("GET", "assets/events?source_dag_id=crawl_naver_practice")["total_entries"] == 1


def test_a_second_airflow_and_a_taken_port_are_refused(lab, airflow, fresh):
    for where, said in ((lab, "already running"), (fresh, "Choose another with --port")):
        status, output = where.run("skewlab", "airflow", "--port", urlsplit(airflow.url).port)
        assert status == 1 and said in output and "Traceback" not in output


def test_it_stays_on_loopback_and_ctrl_c_in_mid_task_leaves_no_process(lab, airflow):
    lab.plan("prepare@tiny", "hold")
    airflow.trigger("study_tiny", force=True)
    stage = lab.reached("prepare@tiny")
    assert all(name.startswith(("study_", "crawl_")) for name in airflow.dags())
    family = psutil.Process(airflow.process.pid).children(recursive=True)
    sockets = [each for each in psutil.net_connections() if each.pid in {process.pid for process in family}]
    listening = {"http://{}:{}".format(*each.laddr) for each in sockets if each.status == psutil.CONN_LISTEN}
    assert listening == {airflow.url} and urlsplit(airflow.url).hostname == "127.0.0.1"
    assert {"127.0.0.1"} <= lab.hosts <= {"127.0.0.1", "::1", "localhost"}

    airflow.process.send_signal(signal.SIGINT)
    assert airflow.process.wait(PATIENCE) == 0
    assert stage in [process.pid for process in family]
    assert not [process for process in family if is_alive(process.pid)]
