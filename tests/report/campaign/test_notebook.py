import math

import pytest
from matplotlib.figure import Figure

from lowbudget import Campaign, Choice, minimize


@pytest.fixture
def charts(monkeypatch):
    """The points of each line in each chart that is drawn, by the line's label."""
    drawn, save = [], Figure.savefig

    def noting(figure, *arguments, **keys):
        drawn.append({line.get_label(): line.get_xydata().tolist() for line in figure.axes[0].lines})
        save(figure, *arguments, **keys)

    monkeypatch.setattr(Figure, "savefig", noting)
    return drawn


def told(values, **keys):
    campaign = Campaign(variables={"a": (0, 1)}, budget=9, optimizer="random", **keys)
    for value in values:
        campaign.tell(campaign.ask(), value)
    return campaign


def test_the_users_text_stays_text():
    variables = {"<b>": Choice("<script>", "a")}
    result = minimize(lambda **point: {'"><i>': -len(point["<b>"])}, variables=variables, optimizer="random")
    shown = result._repr_html_()
    assert shown.count("&lt;script&gt;") == 2 and "<script>" not in shown and "<i>" not in shown
    assert "<td>-8.0</td>" in shown


def test_the_best_so_far_is_of_feasible_values_in_the_users_sign(charts):
    values = [{"gain": 1, "power": 0}, {"gain": 9, "power": 7}, None, {"gain": 3, "power": 2}]
    shown = told(values, objective="gain", maximize=True, constraints=["power <= 5"])._repr_html_()
    lines = {"best so far": [[1, 1], [2, 1], [4, 3]], "infeasible": [[2, 9]], "value": [[1, 1]]}
    assert charts == [lines | {"recommended": [[4, 3]]}]
    assert "gain (higher is better)" in shown and "<th>y.power</th><td>2</td>" in shown


def test_each_of_several_objectives_has_its_chart(charts):
    values = [{"gain": gain, "power": power} for gain, power in [(1, 1), (2, 5), (3, 4)]]
    shown = told(values, objective={"gain": "max", "power": "min"})._repr_html_()
    assert [chart["on the front"] for chart in charts] == [[[1, 1], [3, 3]], [[1, 1], [3, 4]]]
    assert charts[1]["best so far"] == [[1, 1], [2, 1], [3, 1]] and "The front" in shown


@pytest.mark.filterwarnings("error::RuntimeWarning", "error::UserWarning", "ignore::DeprecationWarning")
@pytest.mark.parametrize("values", [[], [None, math.nan], [1e308, -1e308], [5e-324, 1e308]], ids=str)
def test_any_campaign_shows_what_it_waits_for(values):
    campaign = told(values)
    waiting = campaign.ask()
    assert f"<td>{waiting.id}</td>" in campaign._repr_html_().partition("Waiting for a value")[2]
