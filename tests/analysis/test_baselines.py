from lowbudget import analysis
from tests.analysis.made_up import functions, noisy, record, series, table


def shipped(*records):
    return table(*records).assign(source="shipped")


def counts(runs):
    return runs["optimizer"].value_counts().to_dict()


def test_only_shipped_runs_on_the_users_cases_are_added():
    others = [
        record("b", 1, budget=30),
        record("b", 1, dim=3),
        record("b", 1, "bbob/f2"),
        record("b", 1, instance=7),
        record("b", 1, problem_version="2"),
        record("b", 1, variant="other"),
    ]
    own = table(*series("a", [1, 2]), record("a", 1, "gym/x"))
    runs = analysis.with_baselines(own, shipped(*series("b", [3, 4, 5]), record("b", 6, "gym/x"), *others))
    assert runs.groupby("optimizer")["loss"].agg(list).to_dict() == {"a": [1, 2, 1], "b": [3, 4, 6]}


def test_a_shipped_run_never_fills_a_gap_in_the_users():
    baselines = shipped(*series("b", [3, 4]))
    part = analysis.with_baselines(table(*series("a", [1, 2]), record("b", 3)), baselines)
    assert counts(analysis.studies(part)[0].runs) == {"a": 2, "b": 1, "b (shipped)": 2}
    whole = analysis.with_baselines(table(*series("a", [1, 2]), *series("b", [3, 4])), baselines)
    assert counts(whole) == {"a": 2, "b": 2} and set(whole["source"]) == {"run"}


def test_another_version_of_a_shipped_optimizer_stands_beside_it():
    runs = analysis.with_baselines(table(*series("b", [1], optimizer_id="new")), shipped(*series("b", [3])))
    assert sorted(analysis.ranking(runs)["optimizer"]) == ["b", "b (shipped)"]


def test_the_verdict_places_the_users_optimizer_and_keeps_the_clocks_apart():
    baselines = [*noisy("best", -6, functions(2), optimizer_seconds=9.0), *noisy("worst", 2, functions(2))]
    runs = analysis.with_baselines(table(*noisy("mine", -2, functions(2))), shipped(*baselines))
    text = str(analysis.verdict(runs))
    assert "mine is in place 2 of 3. The tests put it ahead of 1 and behind 1, and leave 0 open." in text
    assert "2 of these 3 optimizers ship with lowbudget, and their times are from another machine" in text
    assert "thinks longer than worst" in text and "thinks longer than mine" not in text


def test_claims_never_mix_shipped_runs_with_the_users():
    baselines = shipped(*series("pso", [1, 2]), *series("cobyla", [1, 2]))
    assert len(analysis.check_claims(baselines))
    assert analysis.check_claims(analysis.with_baselines(table(*series("turbo", [1, 2])), baselines)).empty


def test_an_own_optimizer_is_placed_whatever_else_the_store_holds():
    baselines = shipped(*noisy("best", -6, functions(6)), *noisy("worst", 2, functions(6)))
    own = table(*noisy("earlier", 0, functions(4)), *noisy("mine", -2, ["bbob/f6"]))
    text = str(analysis.verdict(analysis.with_baselines(own, baselines)))
    assert "earlier is in place 2 of 3." in text and "mine is in place 2 of 3 on its own cases" in text
