import pytest

from graph.lab import Lab


@pytest.fixture(scope="session")
def unbuilt(tmp_path_factory):
    return Lab.new(tmp_path_factory.mktemp("unbuilt"))


@pytest.fixture(scope="session")
def undisturbed(unbuilt, tmp_path_factory):
    lab = unbuilt.copy(tmp_path_factory.mktemp("undisturbed"))
    lab.ok("skewlab", "run")
    return lab


@pytest.fixture
def fresh(unbuilt, tmp_path):
    return unbuilt.copy(tmp_path)


@pytest.fixture
def built(undisturbed, tmp_path):
    return undisturbed.copy(tmp_path)
