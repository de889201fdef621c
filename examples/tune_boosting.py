"""Tune a gradient-boosting model on scikit-learn's diabetes data, with a limit on its size.

python examples/tune_boosting.py

Stop it and start it again, or raise the budget: it goes on from the journal.
"""

from sklearn.datasets import load_diabetes
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.model_selection import cross_validate

import lowbudget
from lowbudget import Choice, Float, Int

FEATURES, TARGET = load_diabetes(return_X_y=True)
VARIABLES = {
    "learning_rate": Float(0.01, 1, log=True),
    "n_estimators": Int(5, 60, log=True),
    "max_depth": Int(1, 6),
    "subsample": Float(0.5, 1, step=0.1),
    "max_features": Choice("sqrt", 0.6, None),
}


def fit(**settings: object) -> dict[str, float]:
    model = GradientBoostingRegressor(random_state=0, **settings)
    folds = cross_validate(model, FEATURES, TARGET, cv=3, return_estimator=True)
    leaves = sum(tree.get_n_leaves() for tree in folds["estimator"][0].estimators_.ravel())
    return {"r2": folds["test_score"].mean(), "leaves": leaves}


if __name__ == "__main__":
    result = lowbudget.minimize(
        fit,
        variables=VARIABLES,
        objective="r2",
        maximize=True,
        constraints=["leaves <= 100"],
        budget=25,
        journal="boosting.jsonl",
        verbose=True,
    )
    print(result.params)
    print(f"{result.outputs['leaves']} leaves, R² {result.fun:.3f}")
