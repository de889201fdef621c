"""Stands in for the lab: fills in a sheet from `lowbudget ask`, with a made-up model of a baked coating.

python examples/coating/measure.py round.csv
"""

import csv
import math
import sys
from pathlib import Path

GRIP = {"none": 0.6, "zinc": 0.85, "epoxy": 1.0}


def bake(celsius: float, minutes: float, primer: str) -> dict[str, str]:
    """Heat and time cure the coating, and too much of both turns it yellow or burns it."""
    dose = minutes * 2 ** ((celsius - 160) / 20)
    if dose > 400:
        return {"strength": "failed", "yellowing": ""}
    strength = 30 * GRIP[primer] * (1 - math.exp(-dose / 40)) * math.exp(-(((celsius - 170) / 90) ** 2))
    return {"strength": f"{strength:.1f}", "yellowing": f"{dose / 30:.1f}"}


def fill_in(sheet: Path) -> None:
    rows = list(csv.DictReader(sheet.read_text().splitlines()))
    with sheet.open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        for row in rows:
            writer.writerow(row | bake(float(row["celsius"]), float(row["minutes"]), row["primer"]))


if __name__ == "__main__":
    fill_in(Path(sys.argv[1]))
