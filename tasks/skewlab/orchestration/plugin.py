"""What Airflow itself needs for a study's runs: the Report and Data Docs tabs, and an honest final state."""

from typing import Any, ClassVar

from airflow.api_fastapi.core_api.security import requires_access_dag
from airflow.listeners import hookimpl
from airflow.plugins_manager import AirflowPlugin
from airflow.utils.state import DagRunState, TaskInstanceState
from fastapi import Depends, FastAPI
from fastapi.responses import FileResponse, HTMLResponse, RedirectResponse, Response
from sqlalchemy.orm import object_session

from skewlab.base.files import read_json
from skewlab.orchestration.environment import STUDY_TAG, find_workspace
from skewlab.orchestration.run import pages_folder

# Pages quote the data and share an origin with Airflow's API, so no script of theirs may run.
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; img-src data:; font-src data:",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
MISSING = (
    '<body style="font-family: sans-serif; background: white; padding: 1em">'
    "This run has no such page. Pages appear when the run ends, if the stage that writes them was reached."
)

# Airflow puts no login in front of a plugin's routes.
app = FastAPI(openapi_url=None, dependencies=[Depends(requires_access_dag("GET"))])


@app.get("/{dag_id}/{run_id}/{path:path}")
def page(dag_id: str, run_id: str, path: str) -> Response:
    folder = pages_folder(find_workspace().root, dag_id, run_id)
    files = {file.relative_to(folder).as_posix(): file for file in folder.rglob("*") if file.is_file()}
    if path == "data_docs" and files and (first := read_json(files["run.json"])["data_docs"]):
        return RedirectResponse(first)
    if path not in files:
        return HTMLResponse(MISSING, 404, HEADERS)
    return FileResponse(files[path], headers=HEADERS)


class FailWithAnyTask:
    """Airflow judges a run by its last task, so it would stay green when one stage is cleared alone and fails."""

    @hookimpl
    def on_dag_run_success(self, dag_run: Any, msg: str) -> None:
        failed = dag_run.get_task_instances(state=[TaskInstanceState.FAILED], session=object_session(dag_run))
        if failed and {"skewlab", STUDY_TAG} <= set(dag_run.get_dag().tags):
            dag_run.set_state(DagRunState.FAILED)


class SkewlabPlugin(AirflowPlugin):
    name = "skewlab"
    listeners: ClassVar[list[object]] = [FailWithAnyTask()]
    fastapi_apps: ClassVar[list[dict[str, Any]]] = [{"app": app, "url_prefix": "/skewlab", "name": "skewlab"}]
    external_views: ClassVar[list[dict[str, Any]]] = [
        {
            "name": name,
            "url_route": name.lower().replace(" ", "-"),
            "href": f"skewlab/{{DAG_ID}}/{{RUN_ID}}/{path}",
            "destination": "dag_run",
            "applies_to": {"dag.tags.name": [STUDY_TAG]},
        }
        for name, path in (("Report", "index.html"), ("Data Docs", "data_docs"))
    ]
