"""`minimize` on a real job: tune a support vector machine on scikit-learn's digits.

python examples/tune_svm.py

Stop it and start it again: the journal replays what has been evaluated.
"""

import numpy as np
from sklearn.datasets import load_digits
from sklearn.model_selection import cross_val_score
from sklearn.svm import SVC

import lowbudget

IMAGES, LABELS = (data[:400] for data in load_digits(return_X_y=True))


def accuracy(x: np.ndarray) -> float:
    return cross_val_score(SVC(C=10 ** x[0], gamma=10 ** x[1]), IMAGES, LABELS, cv=3).mean()


if __name__ == "__main__":
    bounds = {"log10_C": (-2, 3), "log10_gamma": (-6, 0)}
    result = lowbudget.minimize(accuracy, bounds, budget=20, maximize=True, verbose=True, journal="svm.jsonl")
    print(f"C={10 ** result.x[0]:.3g}, gamma={10 ** result.x[1]:.3g}, accuracy {result.fun:.3f}")
