"""Write the docs' tables and figures from the shipped runs: python -m benchmarks.study.pages"""

import re
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import pandas as pd
from PIL import Image

import lowbudget
from benchmarks.advice import TARGET, held_out
from benchmarks.study import headlines, kinds
from benchmarks.study.designs import designs
from lowbudget import analysis
from lowbudget.analysis.claims import FIRST_FRESH_SEED, parts, without_fresh_seeds
from lowbudget.analysis.claims.evidence import Evidence
from lowbudget.analysis.claims.paper import ON_BBOB, ON_GYM
from lowbudget.components import catalog
from lowbudget.core.wording import figure
from lowbudget.report import claims, figures
from lowbudget.report.content import analyse
from lowbudget.report.drawing import save

DOCS = Path(__file__).resolve().parents[2] / "docs"
PAGES = [DOCS.parent / "README.md", *DOCS.glob("*.md")]

_BBOB = "suite == 'bbob' and parallel == 1"
_PIXELS = 1200
_FULL_DESIGN = 24 * 15
_PAPERS_SECONDS = {
    10: {
        "cmafmin2": (30, 31, 33, 38, 50, 90),
        "cobyla": (16, 24, 32, 51, 86, 202),
        "ngopt16": (90, 204, 303, 563, 167, 336),
        "pso": (15, 20, 31, 70, 183, 587),
        "turbo": (116, 1118, 3572, 11535, 58670, 48700),
        "hyperopt": (34, 117, 420, 1969, 7716, 21835),
        "optuna": (48, 121, 409, 1733, 7388, 37431),
        "lamcts": (389, 1941, 9804, 47218),
        "bo": (1087, 2129, 5486, 23274),
        "smac2": (5978, 9258, 26295, 66733),
        "ax": (32267, 65044, 63808, 291845),
    },
    100: {
        "cmafmin2": (36, 41, 53, 89),
        "cobyla": (197, 297, 474, 845),
        "ngopt16": (625, 1254, 3070, 333),
        "pso": (60, 101, 179, 458),
        "turbo": (13241, 22161, 38903, 141852),
        "hyperopt": (1038, 1655, 4260, 17836),
        "smac2": (224031, 205209, 351508, 807572),
    },
}
"""The paper's Tables I and II, from 2-D up."""
_DIMS = (2, 3, 5, 10, 20, 40)
_GYM_SETTINGS = {
    "Tiny": "protocol == 'paired' and neural_factor == 1",
    "Noisy": "protocol == 'noisy' and neural_factor == 1",
    "Bigger": "protocol == 'paired' and neural_factor == 3",
}


def tables(runs: pd.DataFrame) -> dict[str, str]:
    """The text for each `<!-- generated: NAME -->` of the docs."""
    found, fresh = analysis.check_claims(runs), runs[runs["seed"] >= FIRST_FRESH_SEED]
    meetings, answers = list(headlines.meetings(runs)), claims.summary(found)
    runs = without_fresh_seeds(runs)
    bbob = runs.query(_BBOB)
    return {
        "what-to-use": _markdown(*kinds.what_to_use(runs), text_columns=4),
        "against-optuna": _markdown(*kinds.against_optuna(runs), text_columns=2),
        "scout-against-rivals": _markdown(*headlines.against_rivals(meetings), text_columns=2),
        "best-and-worst": _markdown(*headlines.best_and_worst(meetings), text_columns=3),
        "separable": _markdown(*headlines.separable_share(bbob)),
        "advice": _advice(runs),
        "experiments": _markdown(["`experiment=`", "What it runs"], _experiments(), text_columns=2),
        "answers": f"{answers.note}\n\n{_markdown(answers.headers, answers.rows, answers.text_columns)}",
        "tally": claims.tally(found),
        "criteria": _criteria(runs),
        "parts": _parts(found),
        "designs": _markdown(*designs(runs), text_columns=3),
        "fresh-designs": _markdown(*designs(fresh), text_columns=3),
        "shares": _shares(bbob),
        "wins": _wins(runs[runs["scale"] == 1]),
        **{f"times-{level}d": _times(bbob, fresh.query(_BBOB), level) for level in _PAPERS_SECONDS},
    }


def filled(page: str, texts: dict[str, str]) -> str:
    """Blocks of other names have other makers, and stay."""
    marked = rf"(<!-- generated: ({'|'.join(texts)}) -->\n).*?(<!-- end -->)"
    return re.sub(marked, lambda found: f"{found[1]}\n{texts[found[2]]}\n\n{found[3]}", page, flags=re.DOTALL)


def _criteria(runs: pd.DataFrame) -> str:
    rows = dict.fromkeys((str(part.claim), part.criterion) for part in parts(Evidence(runs[:0])))
    return _markdown(["Claim", "Criterion"], rows, text_columns=2)


def _parts(found: pd.DataFrame) -> str:
    lines = [part for line in claims.rows(found) for part in line.parts]
    cells = (
        [f"{part.claim}. {part.statement}", part.setting, part.answer, f"{shown} of {total}", part.finding]
        for part, shown, total in zip(lines, found["shown"], found["comparisons"], strict=True)
    )
    return _markdown(["Part", "Setting", "Answer", "Shown", "Deciding figure"], cells, text_columns=5)


def _advice(runs: pd.DataFrame) -> str:
    rows = (
        [label, str(len(found)), str((found <= TARGET).sum()), f"{found.mean():.3f}", f"{found.max():.3f}"]
        for label, found in held_out(runs).items()
    )
    return _markdown(["Evidence", "Questions", f"Within {TARGET}", "Mean shortfall", "Worst"], rows)


def _experiments() -> Iterator[list[str]]:
    """A file's second line says what it is."""
    for path in sorted((catalog.CONF / "experiment").glob("*.yaml")):
        yield [f"`{path.stem}`", path.read_text("utf-8").splitlines()[1].removeprefix("# ")]


def _shares(bbob: pd.DataFrame) -> str:
    cells = bbob.groupby([bbob["budget"] // bbob["dim"], "dim"])
    return _scores({f"{level}·D, {dim}-D": runs for (level, dim), runs in cells}, "10·D, 2-D")


def _wins(gym: pd.DataFrame) -> str:
    columns = {
        f"{name}, {budget}": gym.query(f"{setting} and budget == {budget}")
        for name, setting in _GYM_SETTINGS.items()
        for budget in (25, 100, 400)
    }
    return _scores(columns, "Tiny, 25")


def _scores(columns: dict[str, pd.DataFrame], order: str) -> str:
    """Each column's ranking, in percent. A score from fewer seeds is in brackets."""
    rankings = {label: analysis.ranking(runs).set_index("optimizer") for label, runs in columns.items()}
    cells = {}
    for label, table in rankings.items():
        text = (100 * table["score"]).map("{:.1f}".format)
        cells[label] = text.mask(table["runs"] < table["runs"].max(), "(" + text + ")")
    rows = pd.DataFrame(cells).loc[rankings[order].index].fillna("").reset_index()
    return _markdown(["Optimizer", *columns], rows.to_numpy().tolist())


def _times(bbob: pd.DataFrame, fresh: pd.DataFrame, level: int) -> str:
    """The fresh seeds shared the machine, so they only fill gaps."""
    keys = ["optimizer", "dim", "budget"]
    bbob = pd.concat([bbob, fresh[~fresh.set_index(keys).index.isin(bbob.set_index(keys).index)]])
    times = analysis.times(bbob[bbob["budget"] == level * bbob["dim"]]).set_index(["optimizer", "dim"])
    ours, papers = times["total"] / times["runs"] * _FULL_DESIGN, _PAPERS_SECONDS[level]
    dims = _DIMS[: len(papers["cobyla"])]

    def cell(name: str, column: int) -> str:
        own = figure(ours[name, dims[column]]) if (name, dims[column]) in ours else "not run"
        return (
            f"{own} ({papers[name][column]:,})" if column < len(papers[name]) else own.replace("not run", "")
        )

    rows = ([name, *(cell(name, column) for column in range(len(dims)))] for name in papers)
    return _markdown(["Optimizer", *(f"{dim}-D" for dim in dims)], rows)


def _markdown(headers: Sequence[str], rows: Iterable[Sequence[str]], text_columns: int = 1) -> str:
    rule = ["---" if column < text_columns else "--:" for column in range(len(headers))]
    return "\n".join(f"| {' | '.join(row)} |" for row in (headers, rule, *rows))


def _pictures(runs: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame, str]]:
    """Each picture's name, its runs, and a pattern for the name of the report's figure."""
    bbob = runs.query(_BBOB)
    at = {level: bbob[bbob["budget"] == level * bbob["dim"]] for level in ON_BBOB}
    for level, names in ON_BBOB.items():
        yield f"bbob-{level}d", at[level][at[level]["optimizer"].isin(list(names))], f"ecdf-bbob-{level}d"
    shown = ["scout", "bobyqa", "slsqp", "cobyla", "lqcma", "turbo", "cmafmin2", "random"]
    yield "front", at[10][at[10]["optimizer"].isin(shown) & at[10]["dim"].isin([2, 10, 40])], "ecdf-bbob-10d"
    gym = runs.query(
        "protocol == 'paired' and scale == 1 and optimizer in @ON_GYM", local_dict={"ON_GYM": ON_GYM}
    )
    tiny, pooled = gym.query("neural_factor == 1 and budget <= 400"), "winning-rates-per-problem-.*pooled"
    yield "gym-losses", tiny, "loss-.*"
    yield "gym-tiny", tiny, pooled
    yield "gym-big", gym.query("neural_factor == 3"), pooled
    yield "gym-long", gym.query("budget > 400"), pooled


def _draw(name: str, runs: pd.DataFrame, pattern: str) -> None:
    """The report's own figure, made small enough to keep in git."""
    charts = figures.charts(analyse(runs))
    (chart,) = (chart for path, chart in charts.items() if re.fullmatch(f"figures/{pattern}", path))
    with tempfile.TemporaryDirectory() as folder:
        save(chart, Path(folder, name))
        picture = Image.open(Path(folder, f"{name}.png")).convert("RGB")
    picture.thumbnail((_PIXELS, 2 * _PIXELS), Image.Resampling.LANCZOS)
    picture.quantize(256, Image.Quantize.FASTOCTREE).save(DOCS / "figures" / f"{name}.png", optimize=True)


def main() -> None:
    runs = lowbudget.reference()
    texts = tables(runs)
    for page in PAGES:
        page.write_text(filled(page.read_text("utf-8"), texts), "utf-8")
    for picture in _pictures(without_fresh_seeds(runs)):
        _draw(*picture)


if __name__ == "__main__":
    main()
