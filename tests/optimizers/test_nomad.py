"""NOMAD's process: nothing that happens to it reaches the campaign."""

import gc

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
    both = [Campaign(variables=PLANE, optimizer=name, budget=20) for _ in range(2)]
    assert all(step(both[0]) == step(both[1]) for _ in range(8))
    assert len(solvers()) == 2
    both.clear()
    gc.collect()
    assert solvers() == []


@every_optimizer(names=["nomad"])
def test_a_crash_only_restarts_it(name):
    campaign, others = Campaign(variables=PLANE, optimizer=name, budget=5), set(solvers())
    step(campaign)
    (set(solvers()) - others).pop().kill()
    assert len({tuple(step(campaign)) for _ in range(4)}) == 4
    assert campaign.result().restarts == 1
