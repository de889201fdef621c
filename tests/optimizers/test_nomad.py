"""NOMAD's process: nothing that happens to it reaches the campaign."""

import psutil

from lowbudget import Campaign
from tests.optimizers.kinds import PLANE, bowl
from tests.optimizers.shipped import every_optimizer


def solvers():
    return [
        each for each in psutil.Process().children() if each.cmdline()[-1:] and "nomad" in each.cmdline()[-1]
    ]


def step(campaign):
    campaign.tell(trial := campaign.ask(), bowl(**trial.params))
    return trial.values


@every_optimizer(names=["nomad"])
def test_two_campaigns_take_turns_and_leave_no_process(name):
    one, other = (Campaign(variables=PLANE, optimizer=name, budget=20) for _ in range(2))
    assert all(step(one) == step(other) for _ in range(8))
    assert len(solvers()) == 2
    one.close()
    other.close()
    assert solvers() == []


@every_optimizer(names=["nomad"])
def test_a_crash_only_restarts_it(name):
    campaign = Campaign(variables=PLANE, optimizer=name, budget=5)
    step(campaign)
    solvers()[0].kill()
    assert len({tuple(step(campaign)) for _ in range(4)}) == 4
    assert len(campaign.restarts) == 1
    campaign.close()
