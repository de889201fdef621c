import io
import json
import os
import shutil
import subprocess
import tarfile
from pathlib import Path

import numpy as np
import pytest

import lowbudget
from lowbudget import UsageError, analysis
from lowbudget.benchmark.run import run
from lowbudget.components.spec import RunSpec, shipped_optimizer, shipped_problem
from lowbudget.main import main
from lowbudget.store.coco_import import import_coco
from lowbudget.store.runs import Store
from tests.analysis.made_up import record, save
from tests.store.offline_cocopp import cocopp_command

INDEX = (
    "funcId = 3, DIM = 2, Precision = 1.000e-08, algId = 'x'\n% note\n"
    "data\\f3.dat, 1:50|1.0e-03, 41:8|5.0e+00, 1:9|1.0e+00\n"
)
DATA = (
    "% a\n1 9 9 19 19\n15 2 2 12 12\n40 0.001 0.001 10.001 10.001\n% b\n1 5 5 5 5\n% c\n1 1 1 11 11 0.5 0.5\n"
)
FILES = {"f3.info": INDEX, "data/f3.dat": DATA}


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def imported(tmp_path, path, budget="10d", name="x"):
    import_coco(Store(tmp_path / "store"), path, name, [budget])
    return lowbudget.load(tmp_path / "store")


def uneven_trials():
    """Six on each of two functions, most of which end early, so that simulated restarts matter."""
    files = {}
    for function in (1, 7):
        index, data = [], ""
        for instance, length in enumerate((12, 30, 45, 80, 150, 200), 1):
            pace = instance / (3 * function + length)
            regrets = {at: 300 * 10 ** (-at * pace) for at in range(1, length + 1)}
            data += "% trial\n" + "".join(
                f"{at}{f' {regret:.6e}' * 4} 0 0\n" for at, regret in regrets.items()
            )
            index.append(f"{instance}:{length}|{regrets[length]:.1e}")
        head = f"funcId = {function}, DIM = 2, Precision = 1.000e-08, algId = 'x'\n% note\n"
        files[f"f{function}.info"] = f"{head}data/f{function}.dat, {', '.join(index)}\n"
        files[f"data/f{function}.dat"] = files[f"data/f{function}.tdat"] = data
    return files


def test_heights_and_erts_of_imported_trials_equal_cocopps(tmp_path):
    """The figures are cocopp 2.9.1's, from `detERT`, and from 20,000 draws of `drawSP` for each target."""
    import_coco(Store(tmp_path), write(tmp_path / "in", uneven_trials()), "x", ["10d", "100d"])
    runs = lowbudget.load(tmp_path)
    heights = analysis.shares(runs).sort_values("budget")["share"]
    assert heights.tolist() == pytest.approx([0.0392, 0.3815], abs=1e-3)
    erts = analysis.ert(runs[runs["budget"] == 200], [1, 1e-3, 1e-8])["ert"]
    assert erts.tolist() == pytest.approx([73.5, 503, np.inf, 109, np.inf, np.inf])


@pytest.mark.full
@pytest.mark.skipif("COCO_ARCHIVES" not in os.environ, reason="COCO's archives may not be redistributed")
@pytest.mark.parametrize(
    ("name", "functions", "heights"),
    [
        ("BrentSTEPqi_Posik.tgz", 22, [0.1531, 0.2383]),
        ("LHD-2xDefault-MATSuMoTo_Brockhoff.tgz", 24, [0.0782, 0.1192]),
        ("Ord-N-DTS-CMA-ES_Pitra.tgz", 24, [0.0322, 0.0657]),
    ],
)
def test_heights_of_published_solvers_in_20_dimensions_equal_cocopps(name, functions, heights, tmp_path):
    """`COCO_ARCHIVES` names a folder with these files from github.com/numbbo/data-archive."""
    import_coco(Store(tmp_path), Path(os.environ["COCO_ARCHIVES"], name), "x", ["10d", "100d"])
    found = analysis.shares(lowbudget.load(tmp_path)).query("dim == 20").sort_values("budget")
    assert found["share"].tolist() == pytest.approx(heights, abs=1e-3)
    assert set(found["functions"]) == {functions}


def test_trials_are_cut_marked_and_paired_with_our_runs(tmp_path):
    Store(tmp_path / "store").add(
        [run(RunSpec(shipped_optimizer("random"), shipped_problem("bbob/f3", dim=2), 20, 0))]
    )
    runs = imported(tmp_path, write(tmp_path / "in", FILES))
    own = runs[runs["source"] == "imported"]
    columns = ["instance", "evaluations", "regret", "best"]
    assert own[columns].to_numpy().tolist() == [[1, 20, 2, 12], [41, 8, 5, 5], [1, 9, 1, 11]]
    assert analysis.comparisons(runs)["cases"].tolist() == [1, 1]


@pytest.mark.parametrize("kind", ["gztar", "zip"])
def test_the_same_data_is_added_once_in_any_wrapping(kind, tmp_path):
    folder = write(tmp_path / "in", FILES)
    imported(tmp_path, folder)
    imported(tmp_path, Path(shutil.make_archive(tmp_path / "packed", kind, folder)))
    assert len(Store(tmp_path / "store").files()) == 1


def test_a_trial_counts_once_however_many_folders_have_it(capsys, tmp_path):
    copies = {f"{folder}/{name}": text for name, text in FILES.items() for folder in ("old", "x/x")}
    untidy = write(tmp_path / "untidy", FILES | copies | {"f3 copy.info": INDEX})
    assert main(["import", f"path={untidy}", "name=x", f"store={tmp_path / 'store'}"]) == 0
    assert "Left out: 6 trials" in capsys.readouterr().out
    assert len(imported(tmp_path, write(tmp_path / "tidy", FILES))) == 3


def test_a_deterministic_solvers_repeats_all_count(tmp_path):
    index = INDEX.replace("1:50|1.0e-03, 41:8|5.0e+00", "1:9|1.0e+00")
    files = {"f3.info": index, "data/f3.dat": "% c\n1 1 1 11 11\n" * 2}
    assert len(imported(tmp_path, write(tmp_path / "in", files))) == 2


def test_gaps_are_named(capsys, tmp_path):
    index = "funcId = 4, DIM = 2, algId = 'x'\ndata/f4.dat, 1:8|5.0e+00\n"
    more = {"f4.info": index, "data/f4.dat": "% b\n1 5 5 5 5\n", "data/f5.dat": "% c\n1 6 6 6 6\n"}
    assert (
        main(["import", f"path={write(tmp_path / 'in', FILES | more)}", f"store={tmp_path / 'store'}"]) == 0
    )
    warnings = capsys.readouterr().err
    assert "2-D it lacks every trial on f1 to f2, f5 to f24; 2 trials (instance 1, 41) on f4." in warnings
    assert "No .info file lists data/f5.dat" in warnings


def test_best_is_the_optimum_plus_the_regret_whatever_was_measured(tmp_path):
    data = DATA.replace("% a", "% best noise-free fitness - Fopt (-4.620900000000e+02) | measured fitness")
    runs = imported(tmp_path, write(tmp_path / "in", FILES | {"data/f3.dat": data.replace("11 11", "11 99")}))
    assert runs["best"].tolist() == [-462.09 + 2, 5, -462.09 + 1]


def test_a_name_in_use_is_refused_rather_than_hiding_its_runs(tmp_path):
    save(tmp_path / "store", [record("x", 1)])
    with pytest.raises(UsageError, match="other runs named 'x'"):
        imported(tmp_path, write(tmp_path / "in", FILES))


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"notes.txt": "hello"}, "not COCO data"),
        ({"f3.info": INDEX}, "data/f3.dat is missing"),
        (FILES | {"other.info": "GNU info\nmanual\n"}, "other.info is not about"),
        (FILES | {"f3.info": INDEX.replace("= 3", "= 103")}, "f3.info is not about"),
        (FILES | {"f3.info": "suite = 'bbob-mixint', " + INDEX}, "f3.info is not about"),
        (FILES | {"f3.info": INDEX[:30]}, "f3.info is cut short"),
        (FILES | {"f3.info": INDEX + INDEX.replace("'x'", "'y'")}, "both 'x' and 'y'"),
        (FILES | {"data/f3.dat": DATA[:28]}, "f3.dat has 1 trials"),
        (FILES | {"f3.info": INDEX.replace("9|1.0e+00", "9|1.0e-03")}, "f3.dat is cut short"),
        (FILES | {"data/f3.dat": DATA.replace("15 2 2", "15 2 ?")}, "line 3 of data/f3.dat"),
        (FILES | {"data/f3.dat": DATA.replace("40 ", "4 ")}, "out of order at line 4"),
    ],
)
def test_damaged_or_foreign_files_are_refused_by_name(files, words, tmp_path):
    with pytest.raises(UsageError, match=words):
        imported(tmp_path, write(tmp_path / "in", files))
    assert not (tmp_path / "store").exists()


@pytest.mark.parametrize(
    "spoil", [lambda data: data[:-60], lambda data: data[:-8] + bytes(8), lambda _: b"text"]
)
def test_a_damaged_archive_is_refused_by_name(spoil, tmp_path):
    archive = Path(shutil.make_archive(tmp_path / "packed", "gztar", write(tmp_path / "in", FILES)))
    archive.write_bytes(spoil(archive.read_bytes()))
    with pytest.raises(UsageError, match=r"packed\.tar\.gz: it is not a whole archive"):
        imported(tmp_path, archive)
    assert not (tmp_path / "store").exists()


def test_an_archive_writes_nothing_but_runs(tmp_path, monkeypatch):
    (tmp_path / "here").mkdir()
    monkeypatch.chdir(tmp_path / "here")
    with tarfile.open("x.tar", "w") as archive:
        for name, text in (FILES | {"../up.dat": "x", str(tmp_path / "absolute.dat"): "x"}).items():
            member = tarfile.TarInfo(name)
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text.encode()))
    assert len(imported(tmp_path, Path("x.tar"))) == 3
    assert {path.suffix for path in tmp_path.rglob("*") if path.is_file()} == {".tar", ".runs"}


@pytest.fixture
def exported(tmp_path):
    """Real runs, and three unusual ones: solved, timed out, and failed with no value."""
    problems = [shipped_problem(f"bbob/f{number}", dim=2) for number in (1, 7, 21)]
    specs = [
        RunSpec(shipped_optimizer("random"), problem, 20, seed) for problem in problems for seed in range(17)
    ]
    records = [run(spec).record for spec in specs]
    same = {"optimizer_id": records[0].optimizer_id, "problem": "bbob/f2"}
    records += [
        record("random", {1: 5.0, 4: 0.0}, **same),
        record("random", {2: 3.0}, seed=1, status="timeout", evaluations=3, **same),
        record("random", None, seed=2, evaluations=0, **same),
    ]
    store = save(tmp_path / "ours", records)
    assert main(["export", f"store={store}", "format=coco", f"out={tmp_path / 'exdata'}"]) == 0
    return lowbudget.load(store)


def test_cocopp_computes_our_figures_from_the_export(exported, tmp_path):
    code = """
import json, numpy as np
found = {}
for data in cocopp.load("exdata/random"):
    targets = cocopp.testbedsettings.current_testbed.pprldmany_target_values((data.funcId, data.dim))
    evals = np.array(data.detEvals(targets))
    found[f"bbob/f{data.funcId}"] = [[np.mean(evals <= n) for n in (3, 20)], list(data.detERT([10, 1, 0.1]))]
json.dump(found, open("found.json", "w"))
"""
    subprocess.run(cocopp_command(code), cwd=tmp_path, check=True, timeout=120)
    theirs = json.loads((tmp_path / "found.json").read_text())
    assert theirs.keys() == set(exported["problem"])
    for problem, runs in exported.groupby("problem"):
        assert analysis.ecdf(runs, at=[3, 20])["share"].tolist() == pytest.approx(theirs[problem][0])
        assert analysis.ert(runs, [10, 1, 0.1])["ert"].tolist() == pytest.approx(theirs[problem][1])


def test_an_export_comes_back_with_the_same_curves(exported, tmp_path):
    columns = ["problem", "seed", "improved_at", "improved_to"]
    assert imported(tmp_path, tmp_path / "exdata")[columns].equals(exported[columns])
