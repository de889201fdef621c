"""The models of the suite, with the ranges in which people tune them, scaled down to the small data."""

from typing import Any

from lowbudget.core.variables import Choice, Float, Int
from lowbudget.problems.hpo.data import TRAINING
from lowbudget.problems.hpo.workflows import Stage, Workflow, brier, error, log_loss


def _two_layers(units1: int, units2: int, **others: Any) -> Any:
    from sklearn.neural_network import MLPClassifier

    return MLPClassifier((units1, units2), **others)


def _process(noise: float, nu: float, **lengths: float) -> Any:
    from sklearn.gaussian_process import GaussianProcessRegressor, kernels

    return GaussianProcessRegressor(
        kernels.Matern(list(lengths.values()), nu=nu), alpha=noise, optimizer=None
    )


TASKS = {
    "svc_digits": Workflow(
        "digits",
        error,
        Stage(
            "svm:SVC",
            C=Float(1e-3, 1e3, log=True),
            gamma=Float(1e-5, 10, log=True),
            coef0=Float(-2, 2),
            degree=Int(2, 6),
            kernel=Choice("rbf", "poly", "sigmoid"),
            max_iter=2000,
        ),
    ),
    "boosting_diabetes": Workflow(
        "diabetes",
        error,
        Stage(
            "ensemble:GradientBoostingRegressor",
            learning_rate=Float(1e-2, 1, log=True),
            n_estimators=Int(2, 30, log=True),
            max_depth=Int(1, 8),
            min_samples_leaf=Int(1, 64, log=True),
            subsample=Float(0.2, 1),
            max_features=Choice("sqrt", 1, None),
            random_state=0,
        ),
    ),
    "mlp_digits": Workflow(
        "digits",
        error,
        Stage(
            "neural_network:MLPClassifier",
            learning_rate_init=Float(1e-4, 1, log=True),
            alpha=Float(1e-4, 10, log=True),
            hidden_layer_sizes=Int(4, 64, log=True),
            batch_size=Int(32, TRAINING, log=True),
            activation=Choice("relu", "tanh", "logistic"),
            solver=Choice("adam", "sgd"),
            max_iter=8,
            random_state=0,
        ),
    ),
    "adam_friedman": Workflow(
        "friedman",
        error,
        Stage(
            "neural_network:MLPRegressor",
            learning_rate_init=Float(1e-3, 0.3, log=True),
            alpha=Float(1e-4, 10, log=True),
            hidden_layer_sizes=Int(4, 64, log=True),
            batch_size=Int(40, TRAINING, log=True),
            beta_1=Float(0.3, 0.99),
            beta_2=Float(0.8, 0.9999),
            epsilon=Float(1e-9, 1e-2, log=True),
            activation=Choice("relu", "tanh", "logistic"),
            max_iter=15,
            random_state=0,
        ),
    ),
    "boosting_friedman": Workflow(
        "friedman",
        error,
        Stage(
            "ensemble:GradientBoostingRegressor",
            learning_rate=Float(2e-2, 1, log=True),
            n_estimators=Int(5, 25),
            max_depth=Int(1, 6),
            min_samples_leaf=Int(1, 40, log=True),
            min_samples_split=Int(2, 80, log=True),
            subsample=Float(0.3, 1),
            max_features=Float(0.1, 1),
            ccp_alpha=Float(1e-5, 1e-1, log=True),
            min_impurity_decrease=Float(1e-5, 1e-1, log=True),
            random_state=0,
        ),
    ),
    "deep_clusters": Workflow(
        "clusters",
        log_loss,
        Stage("decomposition:PCA", n_components=Int(3, 16), whiten=Choice(False, True)),
        Stage(
            _two_layers,
            units1=Int(8, 64, log=True),
            units2=Int(8, 64, log=True),
            activation=Choice("relu", "tanh"),
            learning_rate_init=Float(3e-3, 1, log=True),
            learning_rate=Choice("constant", "invscaling"),
            power_t=Float(0, 0.5),
            momentum=Float(0, 0.99),
            nesterovs_momentum=Choice(False, True),
            alpha=Float(1e-4, 3, log=True),
            batch_size=Int(40, TRAINING, log=True),
            solver="sgd",
            max_iter=12,
            random_state=0,
        ),
    ),
    "forest_digits": Workflow(
        "digits",
        brier,
        Stage(
            "ensemble:RandomForestClassifier",
            max_features=Float(0.02, 0.7),
            max_samples=Float(0.2, 1),
            max_depth=Int(2, 16),
            min_samples_leaf=Int(1, 20, log=True),
            ccp_alpha=Float(1e-4, 1e-1, log=True),
            criterion=Choice("gini", "entropy"),
            n_estimators=8,
            random_state=0,
        ),
    ),
    "histogram_impedance": Workflow(
        "impedance",
        error,
        Stage(
            "ensemble:HistGradientBoostingRegressor",
            learning_rate=Float(3e-2, 1, log=True),
            max_leaf_nodes=Int(2, 12, log=True),
            min_samples_leaf=Int(1, 50, log=True),
            l2_regularization=Float(1e-3, 100, log=True),
            max_features=Float(0.2, 1),
            max_bins=Int(4, 255, log=True),
            max_iter=10,
            random_state=0,
        ),
    ),
    "kernel_diabetes": Workflow(
        "diabetes",
        error,
        Stage("decomposition:PCA", n_components=Int(2, 10), whiten=Choice(False, True)),
        Stage(
            "kernel_ridge:KernelRidge",
            alpha=Float(1e-4, 100, log=True),
            gamma=Float(1e-4, 3, log=True),
            coef0=Float(0, 3),
            degree=Int(2, 5),
            kernel=Choice("rbf", "laplacian", "poly"),
        ),
    ),
    "neighbours_digits": Workflow(
        "digits",
        brier,
        Stage("decomposition:PCA", n_components=Int(2, 50, log=True), whiten=Choice(False, True)),
        Stage(
            "neighbors:KNeighborsClassifier",
            n_neighbors=Int(1, 50, log=True),
            weights=Choice("uniform", "distance"),
            metric=Choice("euclidean", "manhattan", "chebyshev", "cosine"),
            algorithm="brute",
        ),
    ),
    "nystroem_digits": Workflow(
        "digits",
        error,
        Stage(
            "kernel_approximation:Nystroem",
            gamma=Float(1e-4, 1, log=True),
            n_components=Int(10, 100, log=True),
            kernel=Choice("rbf", "laplacian", "poly"),
            coef0=Float(0, 3),
            random_state=0,
        ),
        Stage("linear_model:RidgeClassifier", alpha=Float(1e-5, 100, log=True)),
    ),
    "process_friedman": Workflow(
        "friedman",
        error,
        Stage(
            _process,
            noise=Float(1e-4, 1, log=True),
            nu=Choice(0.5, 1.5, 2.5),
            **{f"length{column}": Float(0.5, 200, log=True) for column in range(1, 11)},
        ),
    ),
    "sgd_cancer": Workflow(
        "breast_cancer",
        log_loss,
        Stage(
            "linear_model:SGDClassifier",
            alpha=Float(1e-6, 1, log=True),
            l1_ratio=Float(0, 1),
            eta0=Float(1e-4, 1, log=True),
            power_t=Float(0, 1),
            learning_rate=Choice("constant", "invscaling", "optimal"),
            average=Choice(False, True),
            max_iter=Int(2, 40, log=True),
            loss="log_loss",
            penalty="elasticnet",
            tol=None,
            random_state=0,
        ),
    ),
    "splines_friedman": Workflow(
        "friedman",
        error,
        Stage(
            "preprocessing:SplineTransformer",
            n_knots=Int(2, 12),
            degree=Int(1, 4),
            knots=Choice("uniform", "quantile"),
        ),
        Stage(
            "linear_model:ElasticNet",
            alpha=Float(1e-5, 1, log=True),
            l1_ratio=Float(0.01, 1),
            max_iter=200,
        ),
    ),
    "svr_impedance": Workflow(
        "impedance",
        error,
        Stage(
            "svm:SVR",
            C=Float(1e-2, 1e3, log=True),
            gamma=Float(1e-3, 10, log=True),
            epsilon=Float(1e-3, 1, log=True),
            tol=Float(1e-4, 0.3, log=True),
            max_iter=3000,
        ),
    ),
}
