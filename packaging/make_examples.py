"""Remake the generated data in docs/examples: python packaging/make_examples.py."""

from pathlib import Path

import numpy as np
import polars as pl

FOLDER = Path(__file__).parent.parent / "docs" / "examples"


def exam() -> pl.DataFrame:
    """Thirty students, whose score is 35 and 5 more for each hour of revision."""
    random = np.random.default_rng(1)
    hours = random.uniform(1, 10, 30).round(1)
    score = 35 + 5 * hours + random.normal(0, 5, 30)
    return pl.DataFrame({"hours": hours, "score": score.round().astype(int)})


def flats() -> pl.DataFrame:
    """Prices in thousands, with errors in proportion to them. No parking is an empty cell."""
    random, rows = np.random.default_rng(2), 300
    area, built = random.integers(30, 131, rows), random.integers(1950, 2025, rows)
    district, parking = random.integers(0, 3, (2, rows))
    log_price = 4.9 + 0.011 * area - 0.004 * (2025 - built) + random.normal(0, 0.17, rows)
    log_price += np.array([0, -0.15, -0.4])[district] + np.array([0, -0.05, -0.1])[parking]
    return pl.DataFrame(
        {
            "area": area,
            "built": built,
            "district": [("centre", "harbour", "suburb")[each] for each in district],
            "parking": [("garage", "street", None)[each] for each in parking],
            "price": np.exp(log_price).round().astype(int),
        }
    )


def assay() -> pl.DataFrame:
    """Two drugs in triplicate, with EC50s of 20 and 100 and a Hill slope of 1.2."""
    random, dose = np.random.default_rng(3), np.array([0.3, 1, 3, 10, 30, 100, 300, 1000, 3000])
    wells = {
        f"{drug}{replicate}": 5 + 95 / (1 + (dose / ec50) ** 1.2) + random.normal(0, 4, len(dose))
        for drug, ec50 in (("A", 20), ("B", 100))
        for replicate in (1, 2, 3)
    }
    return pl.DataFrame({"dose": dose} | {name: well.round(1) for name, well in wells.items()})


if __name__ == "__main__":
    for make in (exam, flats, assay):
        make().write_csv(FOLDER / f"{make.__name__}.csv")
