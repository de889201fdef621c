from lowbudget.store import cache


def test_what_another_version_has_cached_is_not_read(tmp_path):
    cache.write(tmp_path / "runs", "two columns", b"12")
    assert cache.read(tmp_path / "runs", "two columns") == b"12"
    assert cache.read(tmp_path / "runs", "three columns") is None
