import pytest

import lowbudget

VARIABLES = "problem.variables={a:[0,4],b:[0,4]}"


def test_a_template_is_fitted_through_the_list_that_its_program_prints(cli, tmp_path):
    (tmp_path / "model.awk").write_text('BEGIN { printf "[%.17g, %.17g, 0.5]\\n", {a} - 1, {a} + {b} - 4 }\n')
    keys = ["problem=command", "problem.command=awk -f model.awk", "problem.template=model.awk", VARIABLES]
    cli(*keys, "problem.residuals=true", "budget=8", "wandb=off")
    run = lowbudget.load(tmp_path / "outputs").iloc[0]
    assert [run.best, *run.x, *run.residuals] == pytest.approx([0.25, 1, 3, 0, 0, 0.5], abs=1e-6)


def test_a_sheet_takes_a_list_for_each_trial(cli, tmp_path):
    cli("ask", "problem=manual", VARIABLES, "problem.residuals=true", "n=2", "out=round.csv")
    header, *rows = (line.split(",") for line in (tmp_path / "round.csv").read_text().splitlines())
    rows[0][header.index("residuals")], rows[1][header.index("residuals")] = '"[3, 4]"', '"[1, -2]"'
    (tmp_path / "round.csv").write_text("\n".join(map(",".join, [header, *rows])))
    cli("tell", "file=round.csv")
    run = lowbudget.load(tmp_path / "outputs").iloc[0]
    assert run.best == 5 and list(run.residuals) == [1, -2]
