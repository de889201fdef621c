"""Every kind of problem combines with the others, and with noise, rounds, journals and earlier data."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import lowbudget
from lowbudget import Choice, Float, Int

KINDS = ("objectives", "conditions", "steps", "residuals", "mixture", "noisy", "parallel", "constraint")


def problem(kinds, calls):
    rng = np.random.default_rng(0)

    def outputs(a, b, c, k, step):
        noise = rng.normal(0, 0.01) * ("noisy" in kinds)
        misses = np.array([a - 0.3 + noise, b - 0.5, (k - 3) / 9])
        first = misses if "residuals" in kinds else misses @ misses + 1 / step
        return {"first": first, "second": (a - 0.8) ** 2 + c + 1 / step + noise, "load": a + b}

    def function(a, b, c, model, k=0):
        calls.append((model, k))
        for step in range(1, 7):
            lowbudget.progress(outputs(a, b, c, k, step))
        return outputs(a, b, c, k, 6)

    variables = {"a": Float(0, 1), "b": Float(0, 1), "c": Float(0, 1), "model": Choice("plain", "deep")}
    if "conditions" in kinds:
        variables["k"] = Int(1, 6, when={"model": "deep"})
    return function, {
        "variables": variables,
        "objective": {"first": "min", "second": "min"} if "objectives" in kinds else "first",
        "constraints": ["a + b + c == 1"] * ("mixture" in kinds) + ["load <= 1.5"] * ("constraint" in kinds),
        "noisy": "noisy" in kinds,
        "residuals": "residuals" in kinds,
        "steps": 6 if "steps" in kinds else None,
    }


@settings(max_examples=20)
@given(st.tuples(*[st.booleans()] * len(KINDS)))
def test_any_mix_of_kinds_goes_on_and_is_taken_over(tmp_path_factory, chosen):
    kinds = {kind for kind, on in zip(KINDS, chosen, strict=True) if on}
    assume("residuals" not in kinds or not kinds & {"objectives", "steps"})
    journal, calls = tmp_path_factory.mktemp("kinds") / "journal", []
    function, stated = problem(kinds, calls)

    with ThreadPoolExecutor(3) as threads:
        how = {"parallel": 3, "executor": threads} if "parallel" in kinds else {}
        first = lowbudget.minimize(function, budget=6, journal=journal, **stated, **how).evaluations
        result = lowbudget.minimize(function, budget=10, journal=journal, reuse=True, **stated, **how)

    table = result.evaluations
    assert len(table) == len(calls) >= 10 and "failed" not in set(table["state"])
    assert table["x.a"][: len(first)].tolist() == first["x.a"].tolist()
    assert all((k > 0) == (model == "deep" and "conditions" in kinds) for model, k in calls)
    assert "mixture" not in kinds or np.allclose(table["x.a"] + table["x.b"] + table["x.c"], 1)

    opened = lowbudget.Campaign.open(journal).result()
    assert opened.params == result.params
    if "objectives" in kinds:
        assert list(opened.front.index) == list(result.front.index) and set(result.front["state"]) == {"done"}

    heir = lowbudget.Campaign(data=journal, **stated).result().evaluations
    assert heir["x.a"].tolist() == table["x.a"].tolist()
