import pytest


@pytest.fixture
def in_one_process(monkeypatch):
    """For tests that call the trainer directly: forking pytest's own threads is not safe."""
    monkeypatch.setenv("SKEWLAB_CORES", "1")
