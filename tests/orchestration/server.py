"""`skewlab airflow` as a process, and its REST API."""

import configparser
import re
import signal
import socket
import time
from contextlib import contextmanager
from urllib.parse import quote

import requests

from graph.lab import PATIENCE, kill_tree, wait_for


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def tune(lab, **sections):
    config = configparser.ConfigParser()
    config.read_dict(sections)
    (home := lab.root / ".skewlab/airflow").mkdir(parents=True, exist_ok=True)
    with (home / "airflow.cfg").open("w") as file:
        config.write(file)


@contextmanager
def started(lab, *options):
    """Yields the process, and a function that waits until it is ready and returns what it has printed."""
    log = lab.folder / "airflow.txt"
    with log.open("w") as file:
        process = lab.start("skewlab", "airflow", *options, stdout=file)

    def printed():
        wait_for(lambda: "Ctrl-C" in log.read_text() or process.poll() is not None, "Airflow to start")
        assert process.poll() is None, log.read_text()
        return log.read_text()

    try:
        yield process, printed
    finally:
        process.send_signal(signal.SIGINT)
        try:
            process.wait(PATIENCE)
        finally:
            if process.returncode is None:
                kill_tree(process.pid)


class Airflow:
    def __init__(self, process, printed):
        self.process = process
        self.url, self.user, self.password = re.search(
            r"ready at (\S+)\nUser: (\S+)\nPassword: (\S+)", printed()
        ).groups()
        self.session = requests.Session()
        self.session.trust_env = False
        self.session.headers["Connection"] = "close"  # the server drops idle ones
        login = {"username": self.user, "password": self.password}
        token = self.session.post(f"{self.url}/auth/token", json=login).json()["access_token"]
        self.session.headers["Authorization"] = f"Bearer {token}"

    def call(self, method, path, body=None):
        response = self.session.request(method, f"{self.url}/api/v2/{path}", json=body)
        assert response.ok, response.text
        return response.json()

    def dags(self):
        return {dag["dag_id"]: dag for dag in self.call("GET", "dags")["dags"]}

    def runs(self, dag):
        wait_for(lambda: dag in self.dags(), dag)
        return self.call("GET", f"dags/{dag}/dagRuns?order_by=id")["dag_runs"]

    def trigger(self, dag, **form):
        self.runs(dag)
        return self.call("POST", f"dags/{dag}/dagRuns", {"logical_date": None, "conf": form})

    def outcome(self, run):
        deadline = time.monotonic() + 3 * PATIENCE
        while (run := self.call("GET", self.path(run)))["state"] not in ("success", "failed"):
            assert time.monotonic() < deadline, self.tasks(run)
            time.sleep(1)
        return run

    def tasks(self, run):
        listed = self.call("GET", f"{self.path(run)}/taskInstances")["task_instances"]
        return {task["task_id"]: task for task in listed}

    def states(self, run):
        return {name: task["state"] for name, task in self.tasks(run).items()}

    def log(self, run, task):
        lines = self.call(
            "GET", f"{self.path(run)}/taskInstances/{task}/logs/{self.tasks(run)[task]['try_number']}"
        )
        return "\n".join(line["event"] for line in lines["content"])

    def page(self, run, path, **options):
        return self.session.get(
            f"{self.url}/skewlab/{run['dag_id']}/{quote(run['dag_run_id'])}/{path}", **options
        )

    @staticmethod
    def path(run):
        return f"dags/{run['dag_id']}/dagRuns/{quote(run['dag_run_id'])}"
