"""An Optuna study with a conditional parameter and a constraint. Only its sampler is lowbudget's."""

import optuna
from sklearn.datasets import load_wine
from sklearn.model_selection import cross_val_score
from sklearn.preprocessing import scale
from sklearn.svm import SVC

from lowbudget.integrations.optuna import ScoutSampler

features, labels = load_wine(return_X_y=True)
features = scale(features)


def accuracy(trial: optuna.Trial) -> float:
    model = SVC(
        C=trial.suggest_float("C", 1e-2, 1e3, log=True),
        gamma=trial.suggest_float("gamma", 1e-4, 10, log=True),
        kernel=trial.suggest_categorical("kernel", ["rbf", "poly"]),
    )
    if model.kernel == "poly":
        model.degree = trial.suggest_int("degree", 1, 4)
    trial.set_constraint("support vectors", len(model.fit(features, labels).support_) - 50)
    return cross_val_score(model, features, labels, cv=3).mean()


if __name__ == "__main__":
    study = optuna.create_study(direction="maximize", sampler=ScoutSampler(seed=0, budget=25))
    study.optimize(accuracy, n_trials=25)
    print(study.best_params, study.best_value)
