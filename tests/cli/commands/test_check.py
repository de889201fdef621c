import pytest

METHOD = """
def search(objective, rng, reach=5):
    while objective.remaining:
        objective(rng.uniform(-reach, reach, objective.dim))

def broken(objective, rng):
    objective(objective.x0[:-1])
"""
CUSTOM = ("check", "optimizer=custom")


@pytest.fixture(autouse=True)
def _method(tmp_path):
    (tmp_path / "method.py").write_text(METHOD)


def test_a_sound_optimizer_passes_and_nothing_is_stored(cli, tmp_path):
    done = cli("check", "optimizer=bobyqa", "problem=bbob/f3", "budget=20d")
    assert done.stdout.endswith("bobyqa has no fault.\n")
    assert [path.name for path in tmp_path.iterdir()] == ["method.py"]


def test_each_value_of_an_option_is_checked(cli):
    done = cli(*CUSTOM, "optimizer.target=method.py:search", "optimizer.reach=5,6", status=1)
    sound, faulty = done.stdout.split("\n\n")
    assert sound.endswith("method.py:search(reach=5) has no fault.")
    assert "FAULT  Stays in the box" in faulty
    assert faulty.endswith("method.py:search(reach=6) has 1 fault.\n")


def test_a_crash_shows_the_users_line(cli):
    done = cli(*CUSTOM, "optimizer.target=method.py:broken", status=1)
    assert "a point must have 3" in " ".join(done.stdout.split())
    assert 'method.py", line 7, in broken' in done.stdout


def test_an_optimizer_of_the_users_config_folder(cli, tmp_path):
    (tmp_path / "conf/optimizer").mkdir(parents=True)
    (tmp_path / "conf/optimizer/mine.yaml").write_text(
        "_target_: lowbudget.optimizers.custom.Custom\ntarget: method.py:search\nreach: 0.1\n"
    )
    assert "optimum at the centre" in cli("check", "optimizer=mine", "--config-dir", "conf", status=1).stdout


@pytest.mark.parametrize(
    ("key", "words"), [("optimizer.raech=1", "Did you mean 'optimizer.reach'?"), ("budget=ten", "budget=ten")]
)
def test_a_wrong_call_is_refused_before_any_rule(cli, key, words):
    done = cli(*CUSTOM, "optimizer.target=method.py:search", key, status=2)
    assert words in done.stderr
    assert done.stdout == ""
