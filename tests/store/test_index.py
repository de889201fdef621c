"""Whatever happens to a store or to its index, the answers are those of reading every file."""

import os
import shutil
import tempfile
from functools import cache
from itertools import count
from pathlib import Path

import msgspec
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lowbudget
from lowbudget.benchmark.run import run
from lowbudget.components.spec import RunSpec, shipped_optimizer, shipped_problem
from lowbudget.store import columns, frames, index
from lowbudget.store.index import Index
from lowbudget.store.runs import Store
from lowbudget.store.sweeps import current
from lowbudget.store.tables import runs_table, stored_runs

IDS = [f"{number:016x}" for number in (0, 7, 2**64 - 1)] + ["not an id", "é" * 16]
RUNS = st.lists(
    st.fixed_dictionaries(
        {
            "run_id": st.sampled_from(IDS),
            "status": st.sampled_from(["done", "failed"]),
            "finished": st.sampled_from([1.0, 2.0, 3.0]),
            "optimizer_id": st.sampled_from(["old", "new"]),
            "loss": st.floats(0, 1),
            "added": st.sampled_from([None, {"note": "a\nb"}, {"size": 1.5}]),
        }
    ),
    min_size=1,
    max_size=4,
)
CLOCK = count(10**18, 10**9)


@pytest.fixture(autouse=True, scope="module")
def every_index_is_saved():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(index, "_WORTH_SAVING", 1)
        patch.setattr(columns, "_WORTH_SAVING", 1)
        yield


@cache
def real():
    return run(RunSpec(shipped_optimizer("random"), shipped_problem("bbob/f1", dim=2), 3, 0))


def results(runs):
    replace = msgspec.structs.replace
    return [replace(real(), record=replace(real().record, **fields)) for fields in runs]


def reopened(store):
    """As another process would have it."""
    index._opened.cache_clear()
    return Index.of(store)


def rewrite(path, content):
    path.write_bytes(content)
    os.utime(path, ns=(now := next(CLOCK), now))  # a test is quicker than the clock of a file system


def happen(store, data):
    event = data.draw(st.sampled_from(["add", "merge", "append", "flip", "cut", "remove"]))
    files = store.files() if event == "append" else [*store.files(), *sorted(store.root.glob("index/*"))]
    if event == "add" or not files:
        store.add(results(data.draw(RUNS)))
    elif event == "merge":
        with tempfile.TemporaryDirectory() as other:
            Store(Path(other)).add(results(data.draw(RUNS)))
            lowbudget.load(other)
            shutil.copytree(other, store.root, dirs_exist_ok=True)
    else:
        path = files[data.draw(st.integers(0, 20)) % len(files)]
        content = bytearray(path.read_bytes())
        at = int(data.draw(st.floats(0.05, 0.999)) * len(content))
        if event == "append":
            rewrite(path, content + b"".join(map(frames.encode, results(data.draw(RUNS)))))
        elif event == "remove" or at < len(frames.FILE_HEADER):
            path.unlink()
        else:
            content[at] ^= 1
            rewrite(path, content if event == "flip" else content[:at])


@settings(max_examples=25)
@given(st.data())
def test_the_answers_are_those_of_reading_every_file(data):
    with tempfile.TemporaryDirectory() as folder:
        store = Store(Path(folder))
        for _ in range(5):
            happen(store, data)
            found, truth, all_versions = reopened(store), store.read(), data.draw(st.booleans())
            assert found.contents([*IDS, "absent"]) == truth
            records = truth.records.values()
            expected = runs_table(records if all_versions else current(records, []))
            table = stored_runs(found, all_versions, lean := data.draw(st.booleans()))[0]
            if lean:
                assert list(map(list, table["improved_to"])) == expected["improved_to"].tolist()
                table, expected = (each[["run_id", "status", "loss"]] for each in (table, expected))
            pd.testing.assert_frame_equal(table, expected)


def test_only_new_files_are_read_and_only_new_records_are_decoded(tmp_path, monkeypatch):
    store, scanned, scan = Store(tmp_path), [], frames.scan
    store.add(results([{"run_id": IDS[0]}]))
    lowbudget.load(tmp_path)
    (old,) = store.files()
    store.add(results([{"run_id": IDS[1]}]))
    monkeypatch.setattr(frames, "scan", lambda path: scanned.append(path) or scan(path))
    found, asked = reopened(store), []
    records = found.records
    monkeypatch.setattr(found, "records", lambda rows: asked.extend(rows) or records(rows))
    assert lowbudget.load(tmp_path).run_id.tolist() == IDS[:2]
    assert scanned == [path for path in store.files() if path != old]
    assert asked == found.find(IDS[1:2]).tolist()


def test_an_index_that_cannot_be_written_changes_nothing(tmp_path):
    (tmp_path / "index").write_text("a file in the folder's place stops even root")
    Store(tmp_path).add(results([{"run_id": IDS[0]}]))
    assert lowbudget.load(tmp_path).run_id.tolist() == IDS[:1]
    assert len(lowbudget.trace(IDS[0], tmp_path)) == 3


@pytest.mark.parametrize("first", ["contents", "load"])
def test_damage_that_leaves_the_size_and_times_alone_is_found_on_reading(tmp_path, monkeypatch, first):
    store = Store(tmp_path)
    store.add(results([{"run_id": each} for each in IDS[:2]]))
    (path,) = store.files()
    stamp = reopened(store).files[0].stamp
    monkeypatch.setattr(index, "_stamp", lambda _: stamp)
    path.write_bytes(path.read_bytes().replace(b'"seed":0', b'"seed":1', 1))
    if first == "contents":
        assert reopened(store).contents(IDS) == store.read()
    with pytest.warns(UserWarning, match=path.name):
        assert lowbudget.load(tmp_path).run_id.tolist() == IDS[1:2]
