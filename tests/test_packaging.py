"""The package as users install it. Its dependencies are borrowed from here, so no index is asked."""

import shutil
import subprocess
import sys
import sysconfig
import venv
from importlib import metadata
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from lowbudget.components import catalog
from tests.docs.pages import EXAMPLE, run
from tests.sweeping import results

ROOT = Path(__file__).parents[1]


def call(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def files(folder):
    return {
        path.relative_to(folder)
        for path in folder.rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    }


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_install_outside_the_checkout_runs_the_readme_and_the_cards_command(source, tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    clone, environment, work = tmp_path / "clone", tmp_path / "venv", tmp_path / "work"
    for folder in ("lowbudget", "hydra_plugins", "conf"):
        shutil.copytree(ROOT / folder, clone / folder)
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, clone)
    if source == "wheel":
        call(sys.executable, "-m", "build", "--no-isolation", cwd=clone)
        (target,) = clone.glob("dist/*.whl")
        assert target.stat().st_size < 16_000_000
    else:
        git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        for step in (["init"], ["add", "."], ["commit", "-m", "All"]):
            call(*git, *step, cwd=clone)
        target = f"git+{clone.as_uri()}"
    venv.create(environment)
    (site,) = environment.glob("lib/*/site-packages")
    (site / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    work.mkdir()
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--ignore-installed"]
    call(environment / "bin/python", "-m", "pip", "install", *offline, target, cwd=work)
    shutil.rmtree(clone)

    assert files(site / "lowbudget") == files(ROOT / "lowbudget") | {
        "conf" / path for path in files(ROOT / "conf")
    }
    start = [environment / "bin/lowbudget"]
    if source == "git":  # It has the same files as the wheel, which is put to all the other uses.
        call(*start, "optimizer=turbo", "problem=bbob/f15", "-m", "seed=range(15)", cwd=work)
        assert results(work / "outputs").evaluations.tolist() == [100] * 15
        return
    for example in EXAMPLE.finditer((ROOT / "README.md").read_text()):
        run(example["language"], example["code"], work, environment / "bin/python")
    assert (work / "outputs/report/index.html").exists()
    everyone = "optimizer=glob(*,exclude=[custom,nevergrad,dfols,least_squares])"  # those need more keys
    planned = call(*start, everyone, "dry_run=true", cwd=work)
    assert planned.startswith(f"{len(catalog.names('optimizer')) - 4} runs")

    shutil.copytree(ROOT / "examples", work / "examples")
    tuning = ["examples/hydra_app/train.py", "-m", "--config-name", "tuning", "hydra.sweeper.budget=2"]
    assert "Best value" in call(environment / "bin/python", *tuning, cwd=work)
    for example in ("optuna_study", "scipy_minimize"):
        call(environment / "bin/python", f"examples/{example}.py", cwd=work)


def needs(name, extras=(), found=None):
    """The distributions that installing `name` brings."""
    found = set() if found is None else found
    for requirement in map(Requirement, metadata.requires(name) or ()):
        wanted = not requirement.marker or any(
            requirement.marker.evaluate({"extra": extra}) for extra in ("", *extras)
        )
        key = (canonicalize_name(requirement.name), *sorted(requirement.extras))
        if wanted and key not in found:
            found.add(key)
            needs(requirement.name, requirement.extras, found)
    return {key[0] for key in found}


def test_only_an_extra_brings_torch():
    assert "torch" not in needs("lowbudget") and "torch" in needs("lowbudget", ["ax"])
