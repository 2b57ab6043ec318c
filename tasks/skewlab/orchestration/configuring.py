"""The settings of the Airflow that `skewlab airflow` starts."""

import base64
import configparser
import importlib.util
import io
import os
import secrets
from dataclasses import dataclass
from pathlib import Path

from skewlab.base.errors import SkewlabError
from skewlab.base.files import read_json, write_json, write_text
from skewlab.base.processes import cores
from skewlab.orchestration.environment import CLUSTER, COMMIT, PUSH, WORKSPACE
from skewlab.workspace import Workspace

HOST = "127.0.0.1"
USER = "admin"
PLUGIN = "from skewlab.orchestration.plugin import SkewlabPlugin  # noqa: F401\n"


@dataclass(frozen=True)
class Setup:
    workspace: Workspace
    port: int
    database: str | None = None
    broker: str | None = None
    worker: bool = False
    commit: bool = False
    push: bool = False

    def __post_init__(self) -> None:
        if self.worker and not self.broker:
            raise SkewlabError("A worker needs the address of Redis. Give it with --broker URL.")
        if self.broker and not (self.worker or self.database):
            raise SkewlabError("With --broker, give a PostgreSQL --database too, or start a --worker.")
        if self.broker and not importlib.util.find_spec("airflow.providers.celery"):
            raise SkewlabError("Several machines need skewlab's `cluster` extra. Install it.")

    @property
    def home(self) -> Path:
        return self.workspace.root / ".skewlab" / ("airflow-worker" if self.worker else "airflow")

    @property
    def url(self) -> str:
        return f"http://{HOST}:{self.port}"

    def password(self) -> str:
        path = self.home / "passwords.json"
        if not path.exists():
            write_json(path, {USER: secrets.token_urlsafe(12)})
        return str(read_json(path)[USER])

    def write_files(self) -> None:
        """What `airflow.cfg` already says stays, so that it can be tuned."""
        config = configparser.ConfigParser(interpolation=None)
        config.read_dict(_starting_values())
        try:
            config.read(self.home / "airflow.cfg", "utf-8")
        except configparser.Error as error:
            raise SkewlabError(f"{' '.join(str(error).split())}. Correct the file, or delete it.") from None
        config.write(text := io.StringIO())
        write_text(self.home / "airflow.cfg", text.getvalue())
        if not self.worker:
            write_text(self.home / "plugins" / "skewlab_reports.py", PLUGIN)

    def environment(self) -> dict[str, str]:
        # Variables meant for another Airflow could point this one at that one's database.
        inherited = {k: v for k, v in self.workspace.environment().items() if not k.startswith("AIRFLOW")}
        settings = {
            "core__dags_folder": self.workspace.root / "dags",
            "core__load_examples": False,
            "core__executor": "CeleryExecutor,LocalExecutor" if self.broker else "LocalExecutor",
            "core__execution_api_server_url": f"{self.url}/execution/",
            "core__simple_auth_manager_passwords_file": self.home / "passwords.json",
            "api__host": HOST,
            "api__port": self.port,
            "api__base_url": self.url,
            "api__instance_name": self.workspace.root.name,
            "api__enable_swagger_ui": False,  # it loads its scripts from another site
            "database__sql_alchemy_conn": None if self.worker else self.database,
            "celery__broker_url": self.broker,
            "celery__result_backend": self.broker,
            "celery__worker_concurrency": cores(),
            # Stages take turns on the cores by themselves. The spare slots are for tasks that start or end.
            "core__parallelism": None if self.broker else cores() + 2,
        }
        switches = {CLUSTER: self.broker, COMMIT: self.commit, PUSH: self.push}
        # Tasks call the API server, which a proxy cannot reach.
        direct = ",".join(filter(None, [os.environ.get("no_proxy") or os.environ.get("NO_PROXY"), HOST]))
        return (
            inherited
            | {
                f"AIRFLOW__{name.upper()}": str(value)
                for name, value in settings.items()
                if value is not None
            }
            | {name: "1" for name, on in switches.items() if on}
            | {"AIRFLOW_HOME": str(self.home), WORKSPACE: str(self.workspace.root), "no_proxy": direct}
        )


def _starting_values() -> dict[str, dict[str, object]]:
    return {
        "core": {
            "fernet_key": base64.urlsafe_b64encode(secrets.token_bytes(32)).decode(),
            "hostname_callable": "socket.gethostname",
            "min_serialized_dag_update_interval": 0,
            "dagbag_import_error_tracebacks": False,
        },
        "api": {"secret_key": secrets.token_hex(32)},
        "api_auth": {"jwt_secret": secrets.token_hex(64)},
        # The DAG files stay the same when params.yaml changes, so they are read again often.
        "dag_processor": {"min_file_process_interval": 10, "parsing_processes": 1},
        "scheduler": {"scheduler_idle_sleep_time": 0.5, "task_instance_heartbeat_timeout": 120},
        # A task that has ended can keep its slot until its next heartbeat is due.
        "workers": {"min_heartbeat_interval": 2, "execution_api_timeout": 30},
        "logging": {"colored_console_log": False},
    }
