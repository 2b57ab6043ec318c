"""Keeping a run's report and Data Docs, so that each run shows its own and not the latest."""

import shutil
from collections.abc import Mapping

from skewlab.base.files import replacing, write_json
from skewlab.orchestration.run import Record, Run, pages_folder, unpack
from skewlab.workspace import Workspace
from skewlab.workspace.graph import Stage

SHOWN = (".html", "/table.csv", "/table.md", "/table.tex", "/metrics.json")


def keep_pages(
    workspace: Workspace, place: Workspace, run: Run, current: list[Stage], records: Mapping[str, Record]
) -> None:
    """Keeps the pages of the `current` stages, and those that a failed stage left to explain itself."""
    prefix = f"reports/{run.study}/"
    made = [out for stage in current for out in stage.outs if out.startswith(prefix) and out.endswith(SHOWN)]
    left = {
        path.removeprefix(prefix): packed
        for record in records.values()
        for path, packed in record.files.items()
        if record.status == "failed" and path.startswith(prefix)
    }
    with replacing(pages_folder(workspace.root, run.dag_id, run.run_id)) as folder:
        for path in made:
            copy = folder / path.removeprefix(prefix)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(place.root / path, copy)
        unpack(folder, left)
        # The page of a failed validation comes first.
        pages = [*left, *(path.removeprefix(prefix) for path in made)]
        data_docs = next((page for page in pages if page.startswith("data_docs/")), None)
        write_json(folder / "run.json", run.model_dump(mode="json") | {"data_docs": data_docs})
