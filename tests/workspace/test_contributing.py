"""The contributor page's example, as printed."""

import re
import shutil

from helpers import ROOT, Shell


def test_the_example_adds_a_strategy_a_model_and_a_study(tmp_path):
    package = shutil.copytree(
        ROOT / "tasks/skewlab", tmp_path / "skewlab", ignore=shutil.ignore_patterns("__pycache__")
    )
    page = (ROOT / "docs/contributing.md").read_text()
    files = re.findall(r"(?s)```(?:python|yaml)\n# (\S+)\n(.*?)```", page)
    lines = re.findall(r'`("\w+": "\w+:\w+",)` to `(\w+)` in `(\S+)`', page)
    assert (len(files), len(lines)) == (4, 3)
    for name, text in files:
        (package / name).write_text(text)
    for line, registry, name in lines:
        (package / name).write_text(
            (package / name).read_text().replace(f"{registry} = {{", f"{registry} = {{{line}", 1)
        )
    shell = Shell(tmp_path)
    shell.environment["PYTHONPATH"] = str(tmp_path)
    shell.run("skewlab", "init", "ws")
    shell.root = tmp_path / "ws"
    shell.run("skewlab", "add", "wine")
    shell.run("skewlab", "run")
    cells = shell.table("wine").iloc[1:]
    assert cells["strategy"].tolist() == ["none", "jitter"] and (cells["macro_f1"] > 0.9).all()
