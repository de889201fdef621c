"""The contract of an optimizer, as rules that `lowbudget check` reports and that ours are tested against."""

import math
from collections.abc import Callable, Iterator
from itertools import pairwise

import numpy as np

from lowbudget.benchmark.contract.abilities import RULES as ABILITY_RULES
from lowbudget.benchmark.contract.examination import (
    BUDGET,
    DIM,
    Examination,
    Finding,
    Kind,
    crashes,
    new_crashes,
    shifted_optimum,
    sphere_at,
)
from lowbudget.benchmark.contract.probe import Function, other_fixed_seeds
from lowbudget.components.contracts import Optimizer
from lowbudget.core.encoding import RADIUS
from lowbudget.core.errors import UsageError
from lowbudget.core.space import Array, Space

_SEEDS_TO_COMPARE = 7
"""A scrambled design in three variables has so few forms that two seeds often share one."""
_CONVICTIONS, _ACQUITTALS, _MAX_PAIRS = 13, 2, 30
"""Chance gives 13 convictions before the second acquittal once in 1,000."""
_CENTRE_DIM, _CENTRED_RUNS, _SHIFTED_RUNS = 4, 3, 6
_CENTRE_BIAS = {100.0: 2.0, 5.0: 0.5}
"""A gain on random search of a key at the centre, with less than its value elsewhere, is a fault."""

Rule = Callable[[Examination], Iterator[Finding]]


def examine(optimizer: Optimizer, budget: int = BUDGET) -> Iterator[tuple[str, list[Finding]]]:
    """Each rule's title and findings, as they come. Rules that an earlier fault makes moot are left out."""
    examination = Examination(optimizer, budget)
    maximizes = False
    for title, rule in rules_for(optimizer).items():
        if maximizes and rule is searches_beyond_the_centre:
            continue
        findings = list(rule(examination))
        yield title, findings
        maximizes |= rule is minimizes and bool(findings)
        if examination.sphere().error:
            return


def rules_for(optimizer: Optimizer) -> dict[str, Rule]:
    """All but those of abilities that it does not declare."""
    moot = {title for name, (title, _) in ABILITY_RULES.items() if not getattr(optimizer.abilities, name)}
    return {title: rule for title, rule in RULES.items() if title not in moot}


def runs(exam: Examination) -> Iterator[Finding]:
    probe = exam.sphere()
    yield from crashes("fault", f"on a plain {DIM}-D sphere", probe)
    cuts = [0, *(note.evaluation for note in probe.restarts), probe.history.spent]
    attempts = [probe.points[begin:end] for begin, end in pairwise(cuts)]
    if not probe.crash and any(len(one) and np.array_equal(one, two) for one, two in pairwise(attempts)):
        yield Finding(
            "limit",
            "It stops early, and repeats the same points when it is restarted. "
            "Start from a new point when objective.restarts is above 0.",
        )


def follows_the_seed(exam: Examination) -> Iterator[Finding]:
    function, first = sphere_at(shifted_optimum(DIM, 0)), exam.sphere()
    advice = "Draw every random number from rng."
    if not np.array_equal(exam.run(function).points, first.points):
        yield Finding("fault", f"It ignores the seed: two runs with seed 0 made different points. {advice}")
        return
    others = (exam.run(function, seed=seed) for seed in range(1, _SEEDS_TO_COMPARE))
    if all(np.array_equal(other.points, first.points) for other in others):
        # That is right for a deterministic solver, and other seeds for its generators will not move it.
        with other_fixed_seeds():
            shaken = exam.run(function)
        if not shaken.crash and not np.array_equal(shaken.points, first.points):
            yield Finding(
                "fault",
                "It ignores the seed: it draws random numbers from a fixed seed of its own, "
                f"so that many seeds are copies of one run. {advice}",
            )


def minimizes(exam: Examination) -> Iterator[Finding]:
    """A maximizer comes nearer to a minimum when it is shown the negative. Exploring is no offence."""
    convictions = acquittals = 0
    for seed in range(_MAX_PAIRS):
        optimum = shifted_optimum(DIM, seed)
        upright, negated = exam.sphere(seed), exam.run(sphere_at(optimum, sign=-1.0), seed=seed)
        if upright.error or negated.error or np.array_equal(upright.points, negated.points):
            return
        lead = upright.values.min() + negated.values.max()
        convictions, acquittals = convictions + (lead > 0), acquittals + (lead < 0)
        if acquittals == _ACQUITTALS:
            return
        if convictions == _CONVICTIONS:
            yield Finding(
                "fault", "It maximizes: it seeks high values, but the objective is to be minimized."
            )
            return


def survives_failures(exam: Examination) -> Iterator[Finding]:
    sphere = sphere_at(shifted_optimum(DIM, 0))
    cases: dict[str, Function] = {
        "when evaluations 1 and 5 give NaN": lambda x, n: math.nan if n in (0, 4) else sphere(x, n),
        "when half of the box gives NaN": lambda x, n: math.nan if n > 1 and x[0] > 0 else sphere(x, n),
    }
    advice = " A failed evaluation returns a finite stand-in, up to 1e18, and sets objective.last_failed."
    for case, function in cases.items():
        for finding in new_crashes(exam, "fault", case, exam.run(function)):
            yield finding._replace(text=finding.text + advice)
            return


def takes_any_problem(exam: Examination) -> Iterator[Finding]:
    cases: list[tuple[Kind, str, Space, int]] = [
        ("fault", "with a budget of 1", Space.box(10, RADIUS), 1),
        ("fault", "with a budget of 5 in 10-D", Space.box(10, RADIUS), 5),
        ("limit", "with one variable", Space.box(1, RADIUS), exam.budget),
        ("limit", "on an unbounded problem, whose bounds are infinite", Space.unbounded(DIM), exam.budget),
    ]
    yield from new_crashes(exam, "fault", "on a flat function", exam.run(lambda _x, _n: 1.0))
    for kind, case, space, budget in cases:
        try:
            probe = exam.run(sphere_at(shifted_optimum(space.dim, 0)), space, budget)
        except UsageError as refusal:
            yield Finding("limit", f"It refuses to run {case}: {refusal}")
        else:
            yield from new_crashes(exam, kind, case, probe)


def searches_beyond_the_centre(exam: Examination) -> Iterator[Finding]:
    """Starting at the centre is fine. Beating random search only when the optimum lies there is not."""
    centred = math.inf
    for seed in range(_CENTRED_RUNS):
        centred = min(centred, _log_gain(exam, np.zeros(_CENTRE_DIM), seed))
        if centred < math.log(min(_CENTRE_BIAS)):
            return
    gain = max(gain for gain in _CENTRE_BIAS if math.log(gain) <= centred)
    shifted = 0.0
    for seed in range(_SHIFTED_RUNS):
        shifted += _log_gain(exam, shifted_optimum(_CENTRE_DIM, seed), seed)
        if shifted > _SHIFTED_RUNS * math.log(max(_CENTRE_BIAS.values())):
            return
    if shifted < _SHIFTED_RUNS * math.log(_CENTRE_BIAS[gain]):
        yield Finding(
            "fault",
            f"It owes its score to an optimum at the centre. There, its error after {2 * exam.budget} "
            f"evaluations is under 1/{gain:g} of random search's; with the optimum elsewhere it is "
            f"{math.exp(-shifted / _SHIFTED_RUNS):.2g} times random search's.",
        )


def keeps_the_budget(exam: Examination) -> Iterator[Finding]:
    for probe in [probe for probe in exam.probes if probe.overspent][:1]:
        yield Finding(
            "fault",
            f"It overspends: it asked for evaluation {probe.budget + 1} of a budget of "
            f"{probe.budget}. A run ends it there, but other tools may not. Look at "
            "objective.remaining before each evaluation.",
        )


def stays_in_the_box(exam: Examination) -> Iterator[Finding]:
    for probe in [probe for probe in exam.probes if probe.outside is not None][:1]:
        yield Finding(
            "fault",
            f"It leaves the box: it asked for a coordinate of {probe.outside:.6g}, outside the bounds "
            "[-5, 5]. A run clips such a point, so the value is that of another. Keep within "
            "objective.lower and objective.upper.",
        )


def leaves_nothing_behind(exam: Examination) -> Iterator[Finding]:
    for probe in [probe for probe in exam.probes if probe.leftovers][:1]:
        yield Finding(
            "fault",
            f"A run left {', '.join(probe.leftovers[:3])}. A sweep makes thousands of runs in one process.",
        )


RULES: dict[str, Rule] = {
    "Runs": runs,
    "Follows the seed": follows_the_seed,
    "Minimizes": minimizes,
    "Survives failed evaluations": survives_failures,
    "Takes any problem": takes_any_problem,
    "Searches beyond the centre": searches_beyond_the_centre,
    **dict(ABILITY_RULES.values()),
    # These three judge the probes that the others have made.
    "Keeps the budget": keeps_the_budget,
    "Stays in the box": stays_in_the_box,
    "Leaves nothing behind": leaves_nothing_behind,
}


def _log_gain(exam: Examination, optimum: Array, seed: int) -> float:
    """The logarithm of random search's usual error over the optimizer's, on a sphere."""
    budget = 2 * exam.budget
    best = exam.run(sphere_at(optimum), Space.box(len(optimum), RADIUS), budget, seed).history.best
    rng = np.random.default_rng(0)
    draws = (rng.uniform(-RADIUS, RADIUS, (budget, len(optimum))) for _ in range(100))
    usual = np.mean([np.log(np.sum((points - optimum) ** 2, axis=1).min()) for points in draws])
    return float(usual - math.log(max(best.value, 1e-300))) if best else 0.0
