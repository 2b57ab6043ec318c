"""One study's files in a workspace, at the paths that `dvc.yaml` declares."""

from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import pandas as pd

from skewlab.base.files import read_json, replacing, write_json
from skewlab.base.params import Params, Study
from skewlab.data.plan import Fold, Round, Split
from skewlab.data.rows import Profile


@dataclass
class Store:
    root: Path
    params: Params
    name: str

    @property
    def study(self) -> Study:
        return self.params.study(self.name)

    @property
    def work(self) -> Path:
        return self.root / "work" / self.name

    @property
    def reports(self) -> Path:
        return self.root / "reports" / self.name

    @property
    def cache(self) -> Path:
        return self.root / ".skewlab" / "cache"

    def rows(self, columns: list[str] | None = None) -> pd.DataFrame:
        """Image paths are relative to the workspace, in which stages run, so that outputs can move with it."""
        rows = pd.read_parquet(self.work / "rows" / "rows.parquet", columns=columns)
        return (
            rows.assign(image=f"work/{self.name}/rows/images/" + rows["image"]) if "image" in rows else rows
        )

    @cached_property
    def profile(self) -> Profile:
        return Profile.from_json(read_json(self.work / "rows" / "profile.json"))

    def save_split(self, split: Split, ids: pd.Series) -> None:
        with replacing(self.work / "split") as folder:
            write_json(folder / "plan.json", {"rounds": [*map(asdict, split.rounds)], "facts": split.facts})
            loose = {} if split.loose is None else {"loose": split.loose}
            parts = pd.DataFrame({"id": ids, "group": split.group, "part": split.part} | loose)
            parts.to_parquet(folder / "parts.parquet")

    @cached_property
    def split(self) -> Split:
        parts = pd.read_parquet(self.work / "split" / "parts.parquet")
        plan = read_json(self.work / "split" / "plan.json")
        rounds = []
        for saved in plan["rounds"]:
            test, *checks = (
                Fold(tuple(each["train"]), each["held"]) for each in (saved["test"], *saved["checks"])
            )
            rounds.append(Round(test, tuple(checks), saved["test_set"]))
        loose = np.asarray(parts["loose"]) if "loose" in parts else None
        return Split(np.asarray(parts["part"]), np.asarray(parts["group"]), rounds, plan["facts"], loose)

    def save_result(self, slot: str, status: object, result: object) -> None:
        """A slot is `features/NAME` or `experiments/NAME`. Its status can be read without its result."""
        with replacing(self.work / slot) as folder:
            write_json(folder / "status.json", status)
            joblib.dump(result, folder / "result.joblib")

    def result(self, slot: str) -> Any:
        return joblib.load(self.work / slot / "result.joblib")
