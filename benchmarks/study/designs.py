"""The docs' table of who ran on which cases."""

from collections.abc import Iterator

import pandas as pd

from lowbudget.analysis.grouping import suite_titles


def designs(runs: pd.DataFrame) -> tuple[list[str], Iterator[list[str]]]:
    """The headers, and a row for each group of optimizers with one design."""
    titles = suite_titles(runs).mask(runs["scale"].fillna(1) != 1, "Gym (paired, other scales)")
    per_dim = (runs["suite"] == "bbob") & (runs["parallel"] == 1)
    studies = titles.mask(per_dim, titles + ", " + (runs["budget"] // runs["dim"]).astype(str) + "·D")
    rows = (row for study, part in runs.groupby(studies) for row in _rows(str(study), part))
    return ["Study", "Optimizers", "Seeds", "Problems", "Runs"], rows


def _rows(study: str, runs: pd.DataFrame) -> Iterator[list[str]]:
    sized = runs.groupby("problem")["dim"].nunique().max() > 1
    scaled = sized and runs.groupby("dim")["budget"].nunique().max() == 1
    seeds = {
        name: (_seeds(own, sized, scaled), own["problem"].nunique())
        for name, own in runs.groupby("optimizer")
    }
    groups = runs.groupby(runs["optimizer"].map(seeds))
    for _, own in sorted(groups, key=lambda group: -len(group[1])):
        names = sorted(own["optimizer"].unique())
        yield [study, ", ".join(names), *map(str, seeds[names[0]]), f"{len(own):,}"]


def _seeds(runs: pd.DataFrame, sized: bool, scaled: bool) -> str:
    """If `sized`, a problem comes in several dimensions. If `scaled`, the budget follows from those."""
    counts = runs.groupby(["budget", "dim"])["seed"].transform("nunique")
    unit = ""
    if not sized and (per_dim := runs["budget"] // runs["dim"]).nunique() * 2 < runs["budget"].nunique():
        runs, unit = runs.assign(budget=per_dim), " a variable"
    return "; ".join(
        f"{count}"
        + f" at budget {_all_of(same['budget'])}{unit}" * (not scaled)
        + f" in {_all_of(same['dim'])}-D" * bool(sized)
        for count, same in reversed(list(runs.groupby(counts)))
    )


def _all_of(numbers: "pd.Series[int]") -> str:
    return ", ".join(map(str, sorted(numbers.unique())))
