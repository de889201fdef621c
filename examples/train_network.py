"""Tune a scikit-learn network on its digits for ten seconds, and stop bad trainings early.

python examples/train_network.py
"""

from sklearn.datasets import load_digits
from sklearn.metrics import log_loss
from sklearn.model_selection import train_test_split
from sklearn.neural_network import MLPClassifier

import lowbudget
from lowbudget import Float, Int

PIXELS, DIGITS = load_digits(return_X_y=True)
TRAIN_X, TEST_X, TRAIN_Y, TEST_Y = train_test_split(PIXELS / 16, DIGITS, test_size=0.3, random_state=0)
EPOCHS = 20
VARIABLES = {
    "rate": Float(1e-4, 1, log=True),
    "decay": Float(1e-6, 1, log=True),
    "width": Int(8, 128, log=True),
}


def train(rate: float, decay: float, width: int) -> float:
    network = MLPClassifier((width,), alpha=decay, learning_rate_init=rate, random_state=0)
    for _ in range(EPOCHS):
        network.partial_fit(TRAIN_X, TRAIN_Y, classes=range(10))
        loss = log_loss(TEST_Y, network.predict_proba(TEST_X))
        lowbudget.progress(loss)
    return loss


def main(time_limit: float = 10) -> None:
    result = lowbudget.minimize(train, variables=VARIABLES, steps=EPOCHS, time_limit=time_limit)
    print(result.evaluations[["state", "steps", "seconds", "value"]])
    print(result.message)
    print(f"{result.params} has a loss of {result.fun:.4f}")


if __name__ == "__main__":
    main()
