"""Choices among scikit-learn's models, and among the stages before them."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from lowbudget.components.library import Library
from lowbudget.core.variables import Choice, Float, Int, Variable
from lowbudget.problems.conditional import SUITE
from lowbudget.problems.hpo.data import TRAINING
from lowbudget.problems.hpo.searched import Searched, fixed_rows
from lowbudget.problems.hpo.workflows import OneOf, Stage, Workflow, brier, error, log_loss


def _best_for_a_line(k: int) -> Any:
    from sklearn.feature_selection import SelectKBest, f_regression

    return SelectKBest(f_regression, k=k)


_KERNEL: dict[str, Any] = {
    "kernel": Choice("linear", "poly", "rbf"),
    "gamma": Float(1e-4, 3, log=True, when={"kernel": ["poly", "rbf"]}),
    "degree": Int(2, 5, when={"kernel": "poly"}),
    "coef0": Float(0, 3, when={"kernel": "poly"}),
}
_MACHINE = _KERNEL | {"C": Float(1e-2, 1e3, log=True), "max_iter": 1000}
_NEIGHBOURS = {"n_neighbors": Int(1, 50, log=True), "weights": Choice("uniform", "distance")}
_TREE = {"max_depth": Int(1, 12), "min_samples_leaf": Int(1, 40, log=True), "random_state": 0}
_SOLVERS = {
    "solver": Choice("sgd", "lbfgs", "adam"),
    "hidden_layer_sizes": Int(4, 48, log=True),
    "alpha": Float(1e-4, 30, log=True),
    "activation": Choice("relu", "tanh"),
    "learning_rate_init": Float(1e-3, 0.5, log=True, when={"solver": ["sgd", "adam"]}),
    "batch_size": Int(40, TRAINING, log=True, when={"solver": ["sgd", "adam"]}),
    "beta_1": Float(0.3, 0.99, when={"solver": "adam"}),
    "momentum": Float(0, 0.98, when={"solver": "sgd"}),
    "learning_rate": Choice("constant", "invscaling", when={"solver": "sgd"}),
    "power_t": Float(0, 0.5, when={"learning_rate": "invscaling"}),
}

_SVC = Stage("svm:SVC", **_MACHINE)
_SVR = Stage("svm:SVR", **_MACHINE, epsilon=Float(1e-3, 1, log=True))
_VOTE = Stage("neighbors:KNeighborsClassifier", **_NEIGHBOURS, p=Choice(1, 2), algorithm="brute")
_MEAN = Stage("neighbors:KNeighborsRegressor", **_NEIGHBOURS, p=Choice(1, 2), algorithm="brute")
_CLASS_TREE = Stage("tree:DecisionTreeClassifier", **_TREE, criterion=Choice("gini", "entropy"))
_DISCRIMINANT = Stage(
    "discriminant_analysis:LinearDiscriminantAnalysis", shrinkage=Float(1e-3, 1, log=True), solver="lsqr"
)
_LOGISTIC = Stage("linear_model:LogisticRegression", C=Float(1e-3, 1e3, log=True), max_iter=20)
_RIDGE = Stage("linear_model:Ridge", alpha=Float(1e-5, 1e3, log=True))
_ELASTIC = Stage(
    "linear_model:ElasticNet", alpha=Float(1e-5, 1, log=True), l1_ratio=Float(0.01, 1), max_iter=100
)
_BOOSTING = Stage(
    "ensemble:GradientBoostingRegressor",
    learning_rate=Float(2e-2, 1, log=True),
    max_depth=Int(1, 5),
    min_samples_leaf=Int(1, 40, log=True),
    subsample=Float(0.3, 1),
    n_estimators=15,
    random_state=0,
)
_NYSTROEM = Stage(
    "kernel_approximation:Nystroem",
    gamma=Float(1e-4, 1, log=True),
    n_components=Int(10, 100, log=True),
    random_state=0,
)
_SCALING = OneOf(
    "scaling",
    none=None,
    rows=Stage("preprocessing:Normalizer", norm=Choice("l1", "l2", "max")),
    range=Stage("preprocessing:MinMaxScaler"),
)


def _reduction(most: int) -> OneOf:
    return OneOf(
        "reduction",
        best=Stage("feature_selection:SelectKBest", k=Int(2, most, log=True)),
        none=None,
        pca=Stage("decomposition:PCA", n_components=Int(2, most, log=True), whiten=Choice(False, True)),
    )


_WORKFLOWS = {
    "classifiers_clusters": Workflow(
        "clusters",
        brier,
        _reduction(16),
        OneOf(
            "model",
            logistic=_LOGISTIC,
            neighbours=_VOTE,
            quadratic=Stage(
                "discriminant_analysis:QuadraticDiscriminantAnalysis", reg_param=Float(1e-3, 1, log=True)
            ),
            tree=_CLASS_TREE,
        ),
    ),
    "classifiers_digits": Workflow(
        "digits",
        error,
        OneOf("model", tree=_CLASS_TREE, discriminant=_DISCRIMINANT, neighbours=_VOTE, svm=_SVC),
    ),
    "pipeline_cancer": Workflow(
        "breast_cancer",
        log_loss,
        _SCALING,
        _reduction(28),
        OneOf("model", discriminant=_DISCRIMINANT, logistic=_LOGISTIC, neighbours=_VOTE, tree=_CLASS_TREE),
    ),
    "pipeline_digits": Workflow(
        "digits",
        error,
        _SCALING,
        _reduction(48),
        OneOf(
            "features",
            none=None,
            nystroem=_NYSTROEM,
            waves=Stage(
                "kernel_approximation:RBFSampler",
                gamma=Float(1e-4, 1, log=True),
                n_components=Int(10, 150, log=True),
                random_state=0,
            ),
        ),
        Stage("linear_model:RidgeClassifier", alpha=Float(1e-5, 1e3, log=True)),
    ),
    "pipeline_friedman": Workflow(
        "friedman",
        error,
        OneOf("selection", none=None, best=Stage(_best_for_a_line, k=Int(1, 9))),
        OneOf(
            "features",
            nystroem=_NYSTROEM,
            products=Stage("preprocessing:PolynomialFeatures", interaction_only=Choice(False, True)),
            splines=Stage("preprocessing:SplineTransformer", n_knots=Int(2, 10), degree=Int(1, 3)),
            none=None,
        ),
        OneOf("model", ridge=_RIDGE, elastic=_ELASTIC),
    ),
    "regressors_diabetes": Workflow(
        "diabetes",
        error,
        OneOf(
            "model",
            neighbours=_MEAN,
            boosting=_BOOSTING,
            svm=_SVR,
            elastic=_ELASTIC,
            tree=Stage("tree:DecisionTreeRegressor", **_TREE),
        ),
    ),
    "regressors_impedance": Workflow(
        "impedance",
        error,
        OneOf(
            "model",
            boosting=_BOOSTING,
            kernel=Stage("kernel_ridge:KernelRidge", **_KERNEL, alpha=Float(1e-4, 100, log=True)),
            neighbours=_MEAN,
            svm=_SVR,
        ),
    ),
    "solvers_friedman": Workflow(
        "friedman", error, Stage("neural_network:MLPRegressor", **_SOLVERS, max_iter=12, random_state=0)
    ),
}


@dataclass(frozen=True, kw_only=True)
class ModelChoice(Searched):
    """The value is a loss on rows that were held out. A network that diverges has none."""

    suite = SUITE.name
    tasks = _WORKFLOWS

    @property
    def variables(self) -> Mapping[str, Variable]:
        return _WORKFLOWS[self.task].variables

    @property
    def libraries(self) -> tuple[Library, ...]:
        return (_WORKFLOWS[self.task].library,)

    def loss(self, chosen: Mapping[str, Any]) -> float:
        workflow = _WORKFLOWS[self.task]
        try:
            return workflow.loss(chosen, fixed_rows(workflow.data))
        except ValueError as refusal:
            if "non-finite" not in str(refusal):
                raise
            return math.nan
