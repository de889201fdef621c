"""Choose among four scikit-learn models with settings of their own, for error and prediction time.

python examples/choose_model.py
"""

from sklearn.base import clone
from sklearn.datasets import load_diabetes
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import Ridge
from sklearn.model_selection import cross_validate
from sklearn.neighbors import KNeighborsRegressor
from sklearn.svm import SVR

import lowbudget
from lowbudget import Choice, Float, Int

FEATURES, TARGET = load_diabetes(return_X_y=True)
MODELS = {
    "ridge": Ridge(),
    "neighbours": KNeighborsRegressor(),
    "svm": SVR(),
    "forest": RandomForestRegressor(n_estimators=10, random_state=0),
}
VARIABLES = {
    "model": Choice(*MODELS),
    "alpha": Float(1e-4, 100, log=True, when={"model": "ridge"}),
    "n_neighbors": Int(1, 100, log=True, when={"model": "neighbours"}),
    "C": Float(0.1, 1000, log=True, when={"model": "svm"}),
    "kernel": Choice("linear", "rbf", when={"model": "svm"}),
    "gamma": Float(0.01, 100, log=True, when={"kernel": "rbf"}),
    "max_depth": Choice(2, 4, 8, None, ordered=True, when={"model": "forest"}),
    "min_samples_leaf": Int(1, 50, log=True, when={"model": "forest"}),
}


def assess(model: str, **settings: object) -> dict[str, float]:
    """It gets only the settings of the chosen model. The time is that of predicting and scoring a fold."""
    chosen = clone(MODELS[model]).set_params(**settings)
    folds = cross_validate(chosen, FEATURES, TARGET, cv=3, scoring="neg_root_mean_squared_error")
    return {"error": -folds["test_score"].mean(), "seconds": folds["score_time"].min()}


if __name__ == "__main__":
    goal = {"error": "min", "seconds": "min"}
    result = lowbudget.minimize(
        assess, variables=VARIABLES, objective=goal, noisy=True, budget=30, verbose=True
    )
    print(result.front[["x.model", "y.seconds", "y.error"]].sort_values("y.error", ascending=False))
