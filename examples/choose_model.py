"""Choose among four of scikit-learn's models, each with settings of its own, for its diabetes data.

python examples/choose_model.py
"""

from sklearn.base import clone
from sklearn.datasets import load_diabetes
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import Ridge
from sklearn.model_selection import cross_val_score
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


def error(model: str, **settings: object) -> float:
    """It gets only the settings of the chosen model."""
    chosen = clone(MODELS[model]).set_params(**settings)
    return -cross_val_score(chosen, FEATURES, TARGET, cv=3, scoring="neg_root_mean_squared_error").mean()


if __name__ == "__main__":
    result = lowbudget.minimize(error, variables=VARIABLES, budget=30, verbose=True)
    print(f"{result.params}: an error of {result.fun:.2f}")
