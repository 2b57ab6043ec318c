"""A warm API call against the model's own time, and twenty clients at once.

python benchmarks/web.py WORKSPACE STUDY [STUDY ...]
"""

import base64
import json
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from typing import Any

import pandas as pd
from timing import ENVIRONMENT

import skewlab
from skewlab.data.rows import Column

CALLS, CLIENTS, CALLS_EACH = 200, 20, 25


def body(row: dict[str, Any], columns: dict[str, Column], **more: Any) -> bytes:
    asked: dict[str, Any] = {"columns": {}}
    for name, value in row.items():
        kind = columns[name].kind.name
        if kind == "text":
            asked["text"] = value
        elif kind == "image":
            asked["image"] = base64.b64encode(Path(value).read_bytes()).decode()
        elif not pd.isna(value):
            asked["columns"][columns[name].source] = (
                str(pd.Timestamp(value, unit="s")) if kind == "date" else value
            )
    return json.dumps(asked | more).encode()


def post(connection: HTTPConnection, study: str, sent: bytes) -> bool:
    try:
        connection.request(
            "POST", f"/api/studies/{study}/predict", sent, {"Content-Type": "application/json"}
        )
        response = connection.getresponse()
        return "prediction" in json.loads(response.read()) and response.status == 200
    except (OSError, HTTPException, ValueError):
        connection.close()
        return False


def milliseconds(work: Callable[..., object], *arguments: object) -> float:
    started = time.perf_counter()
    if work(*arguments) is False:
        raise SystemExit("A call failed.")
    return 1000 * (time.perf_counter() - started)


def measure(root: Path, study: str, port: int) -> bool:
    model = skewlab.load(study, root)
    pipeline = model.pipeline(next(iter(model.columns)))
    columns, folder = pipeline.columns, root / "work" / study / "rows"
    rows = pd.read_parquet(folder / "rows.parquet", columns=list(columns))
    if "text" in rows:
        rows = rows[rows["text"] != ""]
    rows = rows.sample(CALLS, replace=True, random_state=0)
    if "image" in rows:
        rows["image"] = f"{folder}/images/" + rows["image"]
    records = rows.to_dict("records")
    connection = HTTPConnection("127.0.0.1", port)
    times = []
    # In turns, so that a change in the machine's load falls on all alike.
    for place, record in enumerate(records):
        own = milliseconds(pipeline.probabilities, rows.iloc[[place]])
        plain = milliseconds(post, connection, study, body(record, columns))
        explained = milliseconds(post, connection, study, body(record, columns, explain=True))
        times.append((own, plain, explained))
    own, plain, explained = map(statistics.median, zip(*times[5:], strict=True))

    def client(number: int) -> int:
        mine = HTTPConnection("127.0.0.1", port, timeout=300)
        sent = [body(records[(number * CALLS_EACH + each) % CALLS], columns) for each in range(CALLS_EACH)]
        return sum(not post(mine, study, each) for each in sent)

    started = time.perf_counter()
    with ThreadPoolExecutor(CLIENTS) as pool:
        errors = sum(pool.map(client, range(CLIENTS)))
    calls, allowed = CLIENTS * CALLS_EACH, 2 * own + 5
    print(
        f"{study}: model {own:.1f} ms, API {plain:.1f} ms (allowed {allowed:.1f}), explained {explained:.1f} ms"
    )
    print(
        f"  {CLIENTS} clients: {errors} errors in {calls} calls, {calls / (time.perf_counter() - started):.0f} a second"
    )
    return plain <= allowed and not errors


if __name__ == "__main__":
    root = Path(sys.argv[1]).resolve()
    command = ["skewlab", "serve", "--port", "0"]
    with subprocess.Popen(command, cwd=root, env=ENVIRONMENT, stdout=subprocess.PIPE, text=True) as server:
        try:
            port = int(re.findall(r":(\d+)/ ", server.stdout.readline())[-1])
            met = [measure(root, study, port) for study in sys.argv[2:]]
        finally:
            server.terminate()
    sys.exit(0 if all(met) else "A target was missed.")
