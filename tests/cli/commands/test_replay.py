import pytest
from PIL import Image

from lowbudget.benchmark.run import run
from lowbudget.cli.commands import replay
from lowbudget.components.spec import RunSpec, shipped_optimizer, shipped_problem
from lowbudget.core.errors import UsageError
from lowbudget.store.runs import Store


@pytest.fixture
def records(tmp_path, monkeypatch):
    """Two optimizers on CartPole, and then on NChain, in the working folder's store."""
    monkeypatch.chdir(tmp_path)
    results = [
        run(RunSpec(shipped_optimizer(optimizer), shipped_problem(problem), 20, 0))
        for problem in ("gym/cartpole-v0", "gym/nchain-v0")
        for optimizer in ("centre", "cauchy")
    ]
    Store(tmp_path / "outputs").add(results)
    return [result.record for result in results]


def test_the_best_run_is_saved_as_a_gif(cli, records, tmp_path):
    best = min(records[:2], key=lambda record: record.test_loss)
    done = cli("replay", "problem=gym/cartpole-v0")
    assert f"The search's episode: loss {best.loss:g} in {-best.loss:g} steps" in done.stdout
    assert done.stderr == ""
    with Image.open(tmp_path / "outputs" / "replays" / f"{best.run_id}.gif") as gif:
        assert gif.size == (600, 400)
        assert gif.n_frames > 5


def test_a_run_an_episode_and_a_file_can_be_named(records, tmp_path, capsys):
    assert replay.run([f"run={records[0].run_id}", "episode=4", "out=new folder/pole.gif"]) == 0
    assert "Test episode 4" in capsys.readouterr().out
    assert (tmp_path / "new folder" / "pole.gif").read_bytes().startswith(b"GIF89a")


def test_an_environment_without_pictures_is_still_played(records, tmp_path, capsys):
    assert replay.run(["problem=gym/nchain-v0", "optimizer=centre"]) == 0
    assert f"loss {records[2].loss:g} in 1,000 steps\ngym/nchain-v0 draws no" in capsys.readouterr().out
    assert not list(tmp_path.rglob("*.gif"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "several Gym problems.*gym/cartpole-v0, gym/nchain-v0"),
        (["optimizer=cma"], "Choose from: cauchy, centre"),
        (["run=abc"], "no run 'abc'"),
        (["run=abc", "optimizer=cma"], "Leave out problem and optimizer"),
        (["out=notes.txt"], r"\.gif file"),
        (["problem=gym/nchain-v0", "out=chain.gif"], "draws no pictures"),
        (["problem=gym/nchain-v0", "episode=0"], "episode must be at least 1"),
        (["store=."], "no finished Gym run"),
    ],
)
def test_wrong_calls_are_refused(records, arguments, message):
    with pytest.raises(UsageError, match=message):
        replay.run(arguments)
