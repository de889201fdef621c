import pytest

from lowbudget.core import catalog
from lowbudget.core.suite import BBOB, GYM


@pytest.mark.parametrize("suite", [BBOB, GYM])
def test_a_suites_members_are_its_configs(suite):
    assert set(suite.members) == {
        name for name in catalog.names("problem") if name.startswith(f"{suite.name}/")
    }


def test_bbobs_members_are_in_cocos_order_and_each_in_one_group():
    assert [catalog.read("problem", name)["function"] for name in BBOB.members] == list(range(1, 25))
    assert sum(BBOB.groups.values(), ()) == BBOB.members
