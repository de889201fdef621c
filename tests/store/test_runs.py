import shutil
import tempfile
from functools import cache
from pathlib import Path

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import lowbudget
from lowbudget.benchmark.run import run
from lowbudget.components.spec import RunSpec, shipped_optimizer, shipped_problem
from lowbudget.store import frames
from lowbudget.store.index import Index
from lowbudget.store.runs import Follower, Store, Writer
from lowbudget.store.sweeps import Sweep, register


@cache
def result(seed, dim=2, budget=5):
    return run(RunSpec(shipped_optimizer("random"), shipped_problem("bbob/f1", dim=dim), budget, seed))


def changed(original, **fields):
    return msgspec.structs.replace(original, record=msgspec.structs.replace(original.record, **fields))


def stored(folder, results):
    writer = Writer(Store(folder))
    places = [writer.write(each) for each in results]
    writer.close()
    return places


def test_a_run_comes_back_whole(tmp_path):
    stored(tmp_path, [original := result(0)])
    read = Store(tmp_path).read().result(original.record.run_id)
    assert (read.record, read.details) == (original.record, original.details)
    assert (
        read.details.config["problem"]["function"] == 1 and read.details.libraries["numpy"] == np.__version__
    )
    steps = lowbudget.trace(original.record.run_id, tmp_path)
    assert steps.x.tolist() == original.points.tolist() and steps.value.tolist() == original.values.tolist()
    assert steps.best.tolist() == steps.value.cummin().tolist()


def test_a_very_large_run_keeps_its_values_and_its_best_point(tmp_path):
    stored(tmp_path, [large := result(0, dim=100, budget=2501)])
    row, steps = lowbudget.load(tmp_path).iloc[0], lowbudget.trace(large.record.run_id, tmp_path)
    assert steps.x.isna().all() and len(steps) == 2501
    assert (
        shipped_problem("bbob/f1", dim=100).component.open(0).evaluate(np.array(row.x), 0)
        == steps.value.min()
    )


@given(st.data(), st.booleans())
def test_damage_anywhere_is_named_and_costs_only_the_runs_that_it_touches(data, cut):
    with tempfile.TemporaryDirectory() as folder:
        places = stored(Path(folder), map(result, range(4)))
        path, content = places[0].path, bytearray(places[0].path.read_bytes())
        starts = [place.start for place in places]
        at = data.draw(
            st.integers(0 if cut else starts[0], len(content) - 1).filter(lambda at: at not in starts[1:])
        )
        content[at] ^= data.draw(st.integers(1, 255))
        path.write_bytes(content[:at] if cut else content)
        contents = Store(Path(folder)).read()
    whole = [
        seed for seed, (_, start, size) in enumerate(places) if at >= start + size or (at < start and not cut)
    ]
    assert list(contents.records.values()) == [result(seed).record for seed in whole]
    assert contents.damaged == [path]


def test_load_names_a_damaged_file(tmp_path):
    path = stored(tmp_path, map(result, range(3)))[0].path
    path.write_bytes(path.read_bytes()[:-1])
    with pytest.warns(UserWarning, match=path.name):
        assert lowbudget.load(tmp_path).seed.tolist() == [0, 1]


def test_stores_merge_by_copying_and_the_later_record_counts(tmp_path):
    stored(tmp_path / "a", [result(0), changed(result(1), status="failed", error="x", finished=1.0)])
    stored(tmp_path / "b", [result(1), result(2), changed(result(0), loss=-1.0, finished=1.0)])
    shutil.copytree(tmp_path / "b", tmp_path / "a", dirs_exist_ok=True)
    table = lowbudget.load(tmp_path / "a")
    assert table.loss.tolist() == [result(seed).record.loss for seed in range(3)]
    assert set(table.status) == {"done"}


def test_two_versions_under_one_name_are_not_mixed(tmp_path):
    old = changed(result(5), version="0", optimizer_id="old", finished=1.0)
    stored(tmp_path, [result(0), old])
    assert lowbudget.load(tmp_path).seed.tolist() == [0]
    assert lowbudget.load(tmp_path, all_versions=True).seed.tolist() == [0, 5]


def test_a_straggler_of_an_old_sweep_does_not_hide_the_new_version(tmp_path):
    for n_init in (3, 4):
        spec = RunSpec(
            shipped_optimizer("turbo", n_init=n_init, name="m"), shipped_problem("bbob/f1"), 2, n_init
        )
        register(Sweep.of([spec], "lowbudget"), Index.of(Store(tmp_path)))
        stored(tmp_path, [changed(run(spec), finished=4e9 - n_init)])
    assert lowbudget.load(tmp_path).seed.tolist() == [4]


def test_a_newer_format_is_refused_by_name(tmp_path):
    path = stored(tmp_path, [result(0)])[0].path
    path.write_bytes(path.read_bytes().replace(b"format 3", b"format 4"))
    with pytest.raises(lowbudget.UsageError, match=f"{path.name} has store format 4"):
        lowbudget.load(tmp_path)


def test_an_empty_store_is_an_empty_table_and_a_missing_one_is_an_error(tmp_path):
    assert lowbudget.load(tmp_path).empty and "loss" in lowbudget.load(tmp_path)
    with pytest.raises(lowbudget.UsageError, match="no store"):
        lowbudget.load(tmp_path / "typo")
    with pytest.raises(lowbudget.UsageError, match="no run 'abc'"):
        lowbudget.trace("abc", tmp_path)


def test_a_follower_reports_each_run_once_it_is_whole(tmp_path):
    path, frame = stored(tmp_path, [result(0)])[0].path, frames.encode(result(1))
    follower, seen = Follower(Store(tmp_path)), []
    for piece in (b"", frame[:50], frame[50:], b""):
        path.write_bytes(path.read_bytes() + piece)
        seen.append([record.seed for record, _ in follower.news(("",))])
    assert seen == [[0], [], [1], []]
