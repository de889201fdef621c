"""The file format of the shipped runs. tests/test_study.py checks the runs themselves."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import lowbudget
from lowbudget import analysis
from lowbudget.benchmark.run import run
from lowbudget.components.spec import RunSpec, shipped_optimizer, shipped_problem
from lowbudget.store import shipped
from tests.analysis.made_up import record, table

ON_A_TARGET = [*analysis.TARGETS, *np.nextafter(analysis.TARGETS, 0), *np.nextafter(analysis.TARGETS, 1e3)]
REGRETS = st.floats(0, 1e12) | st.sampled_from([float(value) for value in ON_A_TARGET])


def as_shipped(folder, *pieces):
    for number, records in enumerate(pieces):
        (folder / f"{number}.parquet").write_bytes(shipped.as_piece(records))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(shipped, "FOLDER", folder)
        return lowbudget.reference()


def test_pieces_come_back_as_the_table_of_load(tmp_path):
    bbob = record("b", {1: 2.0, 7: 0.1}, x=[0.5, 0.5])
    gym = record("a", {1: -3.0, 2: -4.1}, "gym/pendulum-v0", protocol="paired", neural_factor=1, scale=1.0)
    expected = table(bbob, gym).assign(source="shipped", x=None)
    pd.testing.assert_frame_equal(as_shipped(tmp_path, [gym], [bbob]), expected, check_exact=True)


def test_a_front_keeps_five_digits_of_its_own_objectives(tmp_path):
    runs = [
        run(RunSpec(shipped_optimizer("random"), shipped_problem(f"pareto/{name}"), 20, 0)).record
        for name in ("disc_brake", "dtlz2")
    ]
    light = as_shipped(tmp_path, runs, [record("a", {1: 2.0})]).dropna(subset="front")
    for whole, row in zip(runs, light.itertuples(), strict=True):
        assert (row.objectives, row.limits, row.loss) == (whole.objectives, whole.limits, whole.regret)
        objectives = [{name: each.y[name] for name in whole.objectives} for each in whole.front]
        assert [each["y"] for each in row.front] == [pytest.approx(each, rel=1e-4) for each in objectives]


@given(regrets=st.lists(REGRETS, min_size=1, max_size=20, unique=True))
def test_rounding_keeps_the_result_and_every_runtime(regrets, tmp_path_factory):
    run = record("a", dict(enumerate(sorted(regrets, reverse=True), start=1)))
    light = as_shipped(tmp_path_factory.mktemp("study"), [run])
    pd.testing.assert_frame_equal(*(analysis.ert(runs, analysis.TARGETS) for runs in (light, table(run))))
    curve = light["improved_to"][0]
    assert curve[-1] == light["loss"][0] == min(regrets)
    assert curve == sorted(curve, reverse=True) == pytest.approx(run.improved_to, rel=2e-5)
