"""The graph, the parameters and the wheel."""

import shutil
import zipfile

import grimp
import pytest

from helpers import ROOT, Shell, blobs
from skewlab.base.errors import SkewlabError
from skewlab.base.params import Params
from skewlab.base.settings import read_yaml
from skewlab.features import EXTRACTORS
from skewlab.models import MODELS
from skewlab.recommending import RECOMMENDERS
from skewlab.strategies import STRATEGIES
from skewlab.studies import BUILT_IN, LOADERS
from skewlab.workspace.adding import check_components
from skewlab.workspace.running import stage_module

STAGES = read_yaml(ROOT / "dvc.yaml")["stages"]
REGISTRIES = {"features": EXTRACTORS, "models": MODELS, "strategies": STRATEGIES, "studies": LOADERS}
REGISTRIES["recommending"] = RECOMMENDERS


@pytest.fixture(scope="module")
def imports():
    graph = grimp.build_graph("skewlab", cache_dir=None)
    for package, registry in REGISTRIES.items():
        for entry in registry.values():
            graph.add_import(
                importer=f"skewlab.{package}", imported=f"skewlab.{package}.{entry.partition(':')[0]}"
            )
    return graph


@pytest.mark.parametrize("ranks", [False, True])
@pytest.mark.parametrize("kind", STAGES)
def test_a_stage_depends_on_all_the_code_that_it_imports(imports, kind, ranks):
    module, deps = stage_module(kind, ranks), STAGES[kind]["do"]["deps"]
    for imported in {module} | imports.find_upstream_modules(module):
        path = "tasks/" + imported.replace(".", "/")
        assert any(f"{path}/".startswith(f"{dep.removesuffix('.py')}/") for dep in deps), imported
    assert ("tasks/skewlab/report" in deps) == (kind in ("report", "check"))
    assert "tasks/skewlab/pins/results.txt" in deps or kind == "check"


@pytest.mark.parametrize("name", BUILT_IN)
def test_built_in_studies_name_only_what_exists(name):
    params = Params.parse({"stacks": {}} | read_yaml(BUILT_IN[name]), name)
    assert params.study(name).data.loader in LOADERS
    check_components(params, name)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            "    strategies: [none, class_weight, t",
            "    stratgies: [t",
            "digits-stack: Unknown key 'stratgies'. Did you mean 'strategies'",
        ),
        ("metric: macro_f1", "metric: macro-f1", "Did you mean 'macro_f1'"),
        ("first: experiments/digits-logistic", "first: experiments/digits-logit", "Did you mean"),
        ("folds: 5", "folds: five", "studies.digits.split.folds"),
        ("folds: 5}", "folds: 5", "not valid YAML"),
    ],
)
def test_mistakes_in_the_parameters(tmp_path, old, new, message):
    (tmp_path / "params.yaml").write_text(BUILT_IN["digits"].read_text().replace(old, new))
    with pytest.raises(SkewlabError, match=message):
        Params.read(tmp_path)


def test_dvc_and_the_code_read_one_number(tmp_path):
    from dvc.utils.serialize import load_yaml

    (path := tmp_path / "params.yaml").write_text(BUILT_IN["digits"].read_text().replace("0.003", "1e-3"))
    theirs = load_yaml(path)["experiments"]["digits-logistic"]["grid"]["C"][0]
    assert Params.read(tmp_path).experiments["digits-logistic"].grid["C"][0] == theirs == 0.001


def test_the_wheel_alone_makes_and_runs_a_workspace(tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    for name in ("tasks", "dags"):
        shutil.copytree(
            ROOT / name, source / name, symlinks=True, ignore=shutil.ignore_patterns("*.egg-info")
        )
    for name in ("pyproject.toml", "README.md", "LICENSE", "dvc.yaml", ".dvcignore", ".gitignore"):
        shutil.copy(ROOT / name, source)
    Shell(source).run("uv", "build", "--wheel", "--quiet")
    zipfile.ZipFile(next((source / "dist").glob("*.whl"))).extractall(site)
    packed = {path.relative_to(site) for path in site.rglob("*")}
    written = {path.relative_to(source / "tasks") for path in (source / "tasks/skewlab").rglob("*.*")}
    assert {path for path in written - packed if "__pycache__" not in path.parts} == set()

    shell = Shell(tmp_path)
    shell.environment["PYTHONPATH"] = str(site)
    shell.run("skewlab", "init", "ws")
    shell.root = tmp_path / "ws"
    assert (shell.root / "tasks/skewlab").resolve() == site / "skewlab"
    assert shell.read("dvc.yaml") == (ROOT / "dvc.yaml").read_text()
    assert shell.read("dags/studies.py") == (ROOT / "dags/studies.py").read_text()
    shell.add("small", blobs(), "--models", "logistic", "--strategies", "none")
    assert "is recommended" in shell.run("skewlab", "run").stdout

    def stale_after_editing(path):
        original = (site / "skewlab" / path).read_text()
        (site / "skewlab" / path).write_text(original + "\n")
        stale = shell.run("dvc", "status").stdout
        (site / "skewlab" / path).write_text(original)
        return stale

    assert "train@" in stale_after_editing("pins/results.txt")
    stale = stale_after_editing("report/templates/study.html")
    assert "report@" in stale
    assert "train@" not in stale
