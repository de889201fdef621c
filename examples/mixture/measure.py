"""Stands in for the lab: fills in a sheet from `lowbudget ask`, with a made-up model of a coating's recipe.

python examples/mixture/measure.py round.csv
"""

import sys

import numpy as np
import pandas as pd

if __name__ == "__main__":
    sheet = pd.read_csv(sys.argv[1], dtype={"lowbudget_campaign": str})
    # The resin cures best with half as much hardener. Solids harden the coating, and thicken it too.
    cured = sheet.resin * np.exp(-4 * (sheet.hardener / sheet.resin - 0.5) ** 2)
    sheet["hardness"] = (cured * (1 + sheet.filler / 40 + sheet.pigment / 100)).round(1)
    sheet["viscosity"] = (3 * np.exp((sheet.filler + sheet.pigment - 2 * sheet.solvent) / 30)).round(2)
    sheet.to_csv(sys.argv[1], index=False)
