"""What the tasks of one DAG run tell each other. All of it is JSON, and travels as XComs."""

import base64
import hashlib
import re
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, field_validator

from skewlab.base.files import replacing
from skewlab.base.params import Seed
from skewlab.base.settings import Settings


class Form(Settings):
    experiments: tuple[str, ...] = ()
    strategies: tuple[str, ...] = ()
    seed: Seed | None = None
    force: bool = False
    commit: bool = False
    push: bool = False

    @field_validator("strategies")
    @classmethod
    def _names(cls, lines: tuple[str, ...]) -> tuple[str, ...]:
        """As they are typed: with blank lines, spaces, or the commas of the command line."""
        names = dict.fromkeys(name.strip() for line in lines for name in line.split(",") if name.strip())
        for name in names:
            if not re.fullmatch(r"[\w+ ]+", name):
                raise ValueError(
                    f"{name!r} is not a strategy's name. A class to import belongs in params.yaml."
                )
        return tuple(names)

    @property
    def overrides(self) -> bool:
        return bool(self.experiments or self.strategies or self.seed is not None or self.force)


class Run(Settings):
    study: str
    dag_id: str
    run_id: str
    form: Form
    cluster: bool = False
    inputs: str | None = None  # the commit that stages start from, unless they run in the workspace itself


class Record(Settings):
    """What became of a stage."""

    status: Literal["ran", "up_to_date", "left_out", "failed"]
    entry: dict[str, Any] | None = None  # its part of dvc.lock
    files: dict[str, str] = Field(default_factory=dict)  # outputs that DVC's cache does not carry


class Request(Settings):
    step: Literal["start", "stage", "finish"]
    run: Run
    stage: str = ""
    records: dict[str, Record] = Field(default_factory=dict)


def pack(root: Path, paths: Iterable[str]) -> dict[str, str]:
    files = [file for path in paths for file in (root / path, *(root / path).rglob("*")) if file.is_file()]
    return {
        file.relative_to(root).as_posix(): base64.b64encode(zlib.compress(file.read_bytes())).decode()
        for file in files
    }


def unpack(root: Path, files: dict[str, str]) -> None:
    for name, packed in files.items():
        path, content = root / name, zlib.decompress(base64.b64decode(packed))
        # A new time on an unchanged file would fail a running stage that reads it.
        if not path.exists() or path.read_bytes() != content:
            with replacing(path) as temporary:
                temporary.write_bytes(content)


def pages_folder(root: Path, dag_id: str, run_id: str) -> Path:
    """Where a run's report is kept. Both ids can come from an address, so they only make a plain name."""
    digest = hashlib.sha256(f"{dag_id}\n{run_id}".encode()).hexdigest()[:12]
    name = re.sub(r"[^A-Za-z0-9_]+", "-", f"{dag_id}-{run_id}")[:100]
    return root / ".skewlab" / "runs" / f"{name}-{digest}"
