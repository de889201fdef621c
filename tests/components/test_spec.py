from lowbudget.components.spec import RunSpec, shipped_optimizer, shipped_problem


def run_id(optimizer=None, problem=None, budget=100, seed=0):
    chosen = shipped_optimizer("turbo", **optimizer or {}), shipped_problem("bbob/f1", **problem or {})
    return RunSpec(*chosen, budget, seed).run_id


def test_all_that_decides_a_result_changes_the_id():
    others = [
        run_id(optimizer={"n_init": 10}),
        run_id(optimizer={"name": "mine"}),
        run_id(optimizer={"name": "mine", "n_init": 10}),
        run_id(problem={"dim": 5}),
        run_id(problem={"instance": 2}),
        run_id(problem={"name": "mine"}),
        run_id(problem={"name": "mine", "function": 2}),
        run_id(budget=101),
        run_id(problem={"instance": 1}, seed=1),
    ]
    assert len({run_id(), *others}) == 1 + len(others)


def test_another_spelling_of_a_run_has_the_same_id():
    assert run_id() == run_id(optimizer={"n_init": 20.0}, problem={"instance": 1, "dim": "10"})


def test_a_new_revision_or_library_changes_the_id(monkeypatch):
    def cma():
        return RunSpec(shipped_optimizer("cma"), shipped_problem("bbob/f1"), 10, 0).run_id

    ids = [cma()]
    monkeypatch.setattr(type(shipped_optimizer("cma").component), "revision", 99)
    ids.append(cma())
    monkeypatch.setattr(type(shipped_problem("bbob/f1").component), "revision", 99)
    ids.append(cma())
    monkeypatch.setattr("lowbudget.components.library.installed_version", lambda name: "99")
    assert len({*ids, cma()}) == 4


def test_changed_options_are_part_of_the_name():
    assert shipped_optimizer("turbo", n_init=20).name == "turbo"
    assert shipped_optimizer("turbo", n_init=10).name == "turbo(n_init=10)"
    assert shipped_optimizer("turbo", n_init=10, name="quick").name == "quick"
