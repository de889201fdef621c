import pytest
from hypothesis import given
from hypothesis import strategies as st

from lowbudget import UsageError
from lowbudget.store.folders import MANIFEST, file_names, replace_files


@given(st.lists(st.text(max_size=6) | st.sampled_from(["a", "A", "a-2", "../a", "x" * 300])))
def test_file_names_are_safe_and_distinct(texts):
    names = list(file_names(texts).values())
    assert len({name.lower() for name in names}) == len(set(texts))
    assert all(
        name.replace("-", "_").isascii() and f"_{name}".replace("-", "_").isidentifier() for name in names
    )


def test_only_our_own_files_are_replaced_or_removed(tmp_path):
    replace_files(tmp_path, {"old/a.csv": b"1", "kept.csv": b"1"})
    (tmp_path / "mine.csv").write_text("mine")
    replace_files(tmp_path, {"kept.csv": b"2"})
    with pytest.raises(UsageError, match=r"mine\.csv is not lowbudget's"):
        replace_files(tmp_path, {"mine.csv": b"3"})
    assert {path.name: path.read_text() for path in tmp_path.glob("[!.]*")} == {
        "kept.csv": "2",
        "mine.csv": "mine",
    }


def test_an_edited_list_of_our_files_removes_nothing_outside_the_folder(tmp_path):
    replace_files(tmp_path / "report", {"a.csv": b"1"})
    (tmp_path / "thesis.tex").write_text("mine")
    (tmp_path / "report" / MANIFEST).write_text(f"a.csv\n../thesis.tex\n{tmp_path / 'thesis.tex'}\n")
    replace_files(tmp_path / "report", {"b.csv": b"2"})
    assert (tmp_path / "thesis.tex").read_text() == "mine" and not (tmp_path / "report" / "a.csv").exists()
