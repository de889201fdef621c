"""Scout's plan for any history: which kind of step makes the next point."""

import numpy as np

from lowbudget.core.component import Proposal
from lowbudget.core.objective import View
from lowbudget.optimizers.scout import memo
from lowbudget.optimizers.scout.cube import Cube
from lowbudget.optimizers.scout.evidence import Evidence
from lowbudget.optimizers.scout.spreading import spread
from lowbudget.optimizers.scout.survey import Survey


def next_proposal(view: View, rng: np.random.Generator) -> Proposal:
    cube = Cube(view)
    evidence = Evidence(view, cube, rng)
    planned = max(3, min(view.budget // 5, 2 * cube.count + 2))
    if len(evidence.points) + len(evidence.pending) < planned or not evidence.tells_points_apart:
        return Proposal(cube.outside(spread(cube, evidence, planned, rng)))
    survey = Survey(cube, evidence, memo.latest(view.history))
    return Proposal(cube.outside(survey.best_point(rng)), survey.memo)
