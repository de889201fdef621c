import pytest

from lowbudget.benchmark.run import run
from lowbudget.components import catalog
from lowbudget.components.spec import RunSpec, shipped_optimizer, shipped_problem
from lowbudget.components.suites import shipped_suites, suite_named
from lowbudget.core.suite import BBOB, GYM


@pytest.mark.parametrize("name", shipped_suites())
def test_a_suites_members_are_its_configs(name):
    suite = suite_named(name)
    grouped = sum(suite.groups.values(), ())
    assert not grouped or sorted(grouped) == sorted(suite.members)
    assert set(suite.members) == {
        name for name in catalog.names("problem") if name.startswith(f"{suite.name}/")
    }


def test_bbobs_members_are_in_cocos_order_and_each_in_one_group():
    assert [catalog.read("problem", name)["function"] for name in BBOB.members] == list(range(1, 25))
    assert sum(BBOB.groups.values(), ()) == BBOB.members


@pytest.mark.parametrize(("problem", "suite"), [("bbob/f3", BBOB), ("gym/nchain-v0", GYM)])
def test_a_run_records_its_suite_under_any_name(problem, suite):
    spec = RunSpec(shipped_optimizer("random"), shipped_problem(problem, name="mine"), 2, 0)
    assert run(spec).record.suite == suite.name
