"""Tasks. Each starts one process, passes its output to the log, and never leaves it running."""

import os
import signal
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from airflow.sdk import BaseOperator, Context
from airflow.sdk.exceptions import AirflowException, AirflowFailException, AirflowSkipException

from skewlab.base.errors import REFUSED, SkewlabError
from skewlab.base.files import read_json, write_json
from skewlab.orchestration.environment import CLUSTER, is_on
from skewlab.orchestration.run import Form, Run
from skewlab.workspace import Workspace

START = "start"
RECORD = "record"


class CommandOperator(BaseOperator):
    def __init__(self, *, workspace: Workspace, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.workspace = workspace
        self.process: subprocess.Popen[str] | None = None
        self.error = ""

    def python(self, module: str, arguments: Sequence[str]) -> int:
        """No shell reads the arguments. Returns the exit status."""
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-u", "-m", module, *arguments],
            cwd=self.workspace.root,
            env=self.workspace.environment(),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
            process_group=0,
        )
        try:
            for line in self.process.stdout or ():
                self.log.info("%s", line.rstrip())
                if line.startswith("error: "):
                    self.error = self.error or line.removeprefix("error: ").strip()
            return self.process.wait()
        finally:  # a time-out arrives as an exception
            self.on_kill()

    def on_kill(self) -> None:
        if self.process and self.process.returncode is None:
            with suppress(ProcessLookupError, subprocess.TimeoutExpired):
                os.killpg(self.process.pid, signal.SIGTERM)
                self.process.wait(10)
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)

    def skip(self, reason: str) -> Exception:
        self.log.info("%s", reason)  # Airflow's own line about it is folded away
        return AirflowSkipException(reason)

    def failure(self, status: int) -> Exception:
        kind = AirflowFailException if status == REFUSED else AirflowException
        return kind(self.error or f"It ended with status {status}.")


class StepOperator(CommandOperator):
    def step(self, context: Context, **request: Any) -> dict[str, Any]:
        with TemporaryDirectory(prefix="skewlab-") as folder:
            write_json(Path(folder, "request.json"), request)
            status = self.python("skewlab.orchestration.steps", [folder])
            result = read_json(path) if (path := Path(folder, "result.json")).exists() else {}
        if result:
            context["ti"].xcom_push(RECORD, result)
        if status:
            raise self.failure(status)
        return dict(result)

    def earlier(self, context: Context) -> dict[str, Any]:
        """The run as it was started, and the records of the stages before this task."""
        ti = context["ti"]
        if not (run := ti.xcom_pull(START, key=RECORD)):
            raise AirflowFailException(f"The task `{START}` has not succeeded. Its log says why.")
        wanted = run["inputs"] or not isinstance(self, Stage)
        records = {
            task.stage: ti.xcom_pull(task.task_id, key=RECORD)
            for task in (self.get_flat_relatives(upstream=True) if wanted else ())
            if isinstance(task, Stage)
        }
        return {"run": run, "records": {name: record for name, record in records.items() if record}}


class Start(StepOperator):
    def __init__(self, *, study: str, **arguments: Any) -> None:
        super().__init__(task_id=START, **arguments)
        self.study = study

    def execute(self, context: Context) -> None:
        given = {name: value for name, value in context["params"].items() if value is not None}
        try:
            form = Form.parse(given, "The form")
        except SkewlabError as error:
            raise AirflowFailException(str(error)) from None
        run = Run(
            study=self.study, dag_id=self.dag_id, run_id=context["run_id"], form=form, cluster=is_on(CLUSTER)
        )
        self.step(context, step="start", run=run.model_dump(mode="json"))


class Stage(StepOperator):
    def __init__(self, *, stage: str, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.stage = stage

    def execute(self, context: Context) -> None:
        status = self.step(context, step="stage", stage=self.stage, **self.earlier(context))["status"]
        if status != "ran":
            raise self.skip(f"{self.stage} is {status.replace('_', ' ')}.")


class Finish(StepOperator):
    def execute(self, context: Context) -> None:
        summary = self.step(context, step="finish", **self.earlier(context))["summary"]
        self.log.info("%s", summary)
        # A note that the user typed into the form stays.
        note = getattr(context["dag_run"], "note", None) or ""
        if summary not in note:
            context["ti"].update_dagrun_note(f"{note}\n\n{summary}".strip())
