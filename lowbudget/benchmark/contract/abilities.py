"""A rule for each ability that an optimizer can declare."""

from collections.abc import Iterator, Sequence

import numpy as np

from lowbudget.benchmark.contract.examination import (
    BUDGET,
    DIM,
    Examination,
    Finding,
    crashes,
    shifted_optimum,
    sphere_at,
)
from lowbudget.benchmark.contract.probe import Probe
from lowbudget.core.encoding import RADIUS, Encoding
from lowbudget.core.goal import Goal
from lowbudget.core.space import Array, Space
from lowbudget.core.steps import progress
from lowbudget.core.variables import Choice, Float, Int

_ROUND, _EARLIER, _NOISE, _STEPS = 4, 24, 2.0, 3
_SPHERE = sphere_at(shifted_optimum(DIM, 0))


def takes_types(exam: Examination) -> Iterator[Finding]:
    space = Space((Int(-5, 5), Float(0.01, 5, log=True), Choice("a", "b", "c")))
    probe, encoding = exam.run(_SPHERE, space), Encoding(space, exam.optimizer.box_only)
    yield from crashes("fault", "with a whole number, a logarithmic variable and a choice", probe)
    wholes = [encoding.to_problem(z, rounded=False)[0] for z in probe.asked if len(z) == encoding.dim]
    if between := [number for number in wholes if abs(number - round(number)) > 1e-6]:
        yield Finding(
            "fault",
            f"It says that it handles types, but asked for {between[0]:.3g} as a whole number. "
            "Build its points with lowbudget.Parameters(objective).",
        )


def takes_constraints(exam: Examination) -> Iterator[Finding]:
    """The same objective, with one half of the box forbidden and then the other."""
    goal = Goal.from_user(Space.box(DIM, RADIUS), "y", constraints=["g <= 0"])

    def run(side: int) -> Probe:
        return exam.run(lambda x, n: {"y": _SPHERE(x, n), "g": side * (x[0] - 0.5)}, goal=goal)

    yield from _tells_apart(
        exam,
        (run(1), run(-1)),
        "with a constraint",
        "It says that it handles constraints, but makes the same points when one is reversed. "
        "objective.constrained(point) gives the loss and the excess of each constraint.",
    )


def takes_noise(exam: Examination) -> Iterator[Finding]:
    noise = np.random.default_rng(0).normal(0, _NOISE, exam.budget)
    probe = exam.run(lambda x, n: _SPHERE(x, n) + noise[n], goal=Goal(noisy=True))
    yield from crashes("fault", "under noise", probe)
    if not probe.error and exam.budget >= BUDGET and _uses_values(exam):
        late = min(_SPHERE(x, 0) for x in probe.points[exam.budget // 2 :])
        if late >= (at_the_centre := _SPHERE(np.zeros(DIM), 0)) / 2:
            yield Finding(
                "limit",
                f"Noise stalls it: on a sphere with noise of {_NOISE:g}, its later points get no lower than "
                f"{late:.3g}, where the centre has {at_the_centre:.3g} and the optimum 0.",
            )


def takes_batches(exam: Examination) -> Iterator[Finding]:
    probe = exam.run(_SPHERE, parallel=_ROUND)
    yield from crashes("fault", f"in rounds of {_ROUND}", probe)
    second = probe.points[_ROUND : 2 * _ROUND].round(6)
    if (
        exam.optimizer.explores
        and not (probe.error or probe.crash)
        and len(np.unique(second, axis=0)) < len(second)
    ):
        yield Finding("fault", "It proposes one point several times in a round. Look at the pending trials.")


def takes_earlier_data(exam: Examination) -> Iterator[Finding]:
    """All earlier points are mirrored but the best, since every optimizer is started from there."""
    points = np.random.default_rng(0).uniform(-RADIUS, RADIUS, (_EARLIER, DIM))
    best, *others = sorted(((x, _SPHERE(x, 0)) for x in points), key=lambda pair: pair[1])
    probes = [
        exam.run(_SPHERE, budget=2 * exam.budget, earlier=[best, *((sign * x, y) for x, y in others)])
        for sign in (1, -1)
    ]
    yield from _tells_apart(
        exam,
        probes,
        "with earlier data",
        "It says that it takes earlier data, but makes the same points when those change. "
        "They are in objective.history.told.",
    )


def takes_conditions(exam: Examination) -> Iterator[Finding]:
    """The best branch has no variable of its own, so it tempts a method to go on changing the others."""
    own = {name: Float(-5, 5, when={"kind": name}) for name in "bc"}
    space = Space.from_user(variables={"kind": Choice("a", "b", "c"), **own})
    probe = exam.run(lambda x, _: float(x[0] and 1 + ((x[1:] - 2) ** 2).sum()), space)
    yield from crashes("fault", "with conditions", probe)
    repeats = len({tuple(z) for z in probe.asked}) - len(np.unique(probe.points, axis=0))
    if repeats > len(probe.points) / 10:
        yield Finding(
            "fault",
            f"It says that it handles conditions, but {repeats} of its points differ from another "
            "only in variables that are off. objective.is_on(point) tells which coordinates count.",
        )


def takes_equalities(exam: Examination) -> Iterator[Finding]:
    space = Space.from_user([(0, 1)] * 3)
    goal = Goal.from_user(space, constraints=["x1 + x2 + x3 == 1"])
    probe, encoding = exam.run(sphere_at(np.array([0.7, 0.2, 0.1])), space, goal=goal), Encoding(space, False)
    yield from crashes("fault", "with an equality", probe)
    sums = [encoding.to_problem(z).sum() for z in probe.asked if len(z) == encoding.dim]
    if missed := [each for each in sums if abs(each - 1) > 1e-6]:
        yield Finding(
            "fault",
            f"It says that it handles equalities, but asked for shares that add up to {missed[0]:.3g}. "
            "objective.repaired(point) gives the nearest point that keeps them.",
        )


def takes_objectives(exam: Examination) -> Iterator[Finding]:
    """The same first objective, with a second one that is minimized and then maximized."""

    def run(direction: str) -> Probe:
        goal = Goal.from_user(Space.box(DIM, RADIUS), {"y": "min", "z": direction})
        return exam.run(lambda x, n: {"y": _SPHERE(x, n), "z": x[0] + x[1] / 2}, goal=goal)

    yield from _tells_apart(
        exam,
        (run("min"), run("max")),
        "with two objectives",
        "It says that it handles several objectives, but makes the same points when the second is "
        "reversed. objective.history.losses(trials) has a column for each.",
    )


def takes_steps(exam: Examination) -> Iterator[Finding]:
    """The curves never cross, so the first report tells all.

    Hyperband stops good trials too, and starts them again later. So only the first half of a run is judged.
    """

    def train(x: Array, index: int) -> float:
        for step in range(1, _STEPS + 1):
            progress(loss := _SPHERE(x, index) * (1 + 1 / step))
        return loss

    probe = exam.run(train, goal=Goal(steps=_STEPS))
    yield from crashes("fault", "with steps", probe)
    told = probe.history.told
    if probe.error or probe.crash:
        return
    finished = [_SPHERE(trial.x, 0) for trial in told if trial.state != "stopped"]
    if len(finished) == len(told):
        yield Finding(
            "fault",
            f"It says that it stops trials early, but finished all {len(told)}, on curves that never cross.",
        )
    elif min(_SPHERE(trial.x, 0) for trial in told[: len(told) // 2 + 1]) < min(finished, default=np.inf):
        yield Finding("fault", "It stopped the best trial, which was ahead of all others at every step.")


def takes_residuals(exam: Examination) -> Iterator[Finding]:
    """The same sums of squares, once without the residuals' signs."""
    goal, optimum = Goal(residuals=True), shifted_optimum(DIM, 0)
    signed = exam.run(lambda x, _: np.rint(1e3 * (x - optimum)), goal=goal)
    yield from _tells_apart(
        exam,
        (signed, exam.run(lambda x, _: np.abs(np.rint(1e3 * (x - optimum))), goal=goal)),
        "with residuals",
        "It says that it handles residuals, but makes the same points when their signs change. "
        "objective.residuals(objective.submit(point)) gives them.",
    )


RULES = {
    "types": ("Handles types", takes_types),
    "constraints": ("Handles constraints", takes_constraints),
    "noise": ("Handles noise", takes_noise),
    "batches": ("Takes batches", takes_batches),
    "earlier_data": ("Takes earlier data", takes_earlier_data),
    "conditions": ("Handles conditions", takes_conditions),
    "equalities": ("Handles equalities", takes_equalities),
    "objectives": ("Handles several objectives", takes_objectives),
    "residuals": ("Handles residuals", takes_residuals),
    "stopping": ("Stops trials early", takes_steps),
}
"""The title and the rule, for each field of `Abilities`."""


def _tells_apart(exam: Examination, probes: Sequence[Probe], case: str, fault: str) -> Iterator[Finding]:
    """Two probes that differ only in what an ability reads must not crash, nor have the same points."""
    if crashed := [each for probe in probes for each in crashes("fault", case, probe)]:
        yield crashed[0]
    elif np.array_equal(probes[0].asked, probes[1].asked) and _uses_values(exam):
        yield Finding("fault", fault)


def _uses_values(exam: Examination) -> bool:
    """Random search has nothing to learn, and nor has a model in its initial design."""
    negated = exam.run(lambda x, n: -_SPHERE(x, n))
    return not np.array_equal(exam.sphere().points, negated.points)
