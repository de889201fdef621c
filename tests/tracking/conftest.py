import pytest

from tests.tracking.server import Server


@pytest.fixture(autouse=True)
def server(monkeypatch, tmp_path):
    """The stand-in, with a user who is logged in to it and has an empty home and temporary folder."""
    server = Server()
    for name, value in server.environment.items():
        monkeypatch.setenv(name, value)
    for name in ("HOME", "TMPDIR"):
        (tmp_path / name).mkdir()
        monkeypatch.setenv(name, str(tmp_path / name))
    for name in ("WANDB_MODE", "NETRC", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"):
        monkeypatch.delenv(name, raising=False)
    yield server
    server.stop()
    assert not [each for each in server.operations if each.startswith(("/elsewhere", "http"))]
