"""Ranking by packed words gives the order of a plain stable sort."""

import numpy as np
import pytest

from basketry.jobs import Job
from basketry.mining import tables

ODD = [np.nan, np.inf, -np.inf, 0.0, -0.0, 1.0, -1.0, 5e-324, 1.7e308]


@pytest.mark.parametrize("threads", [1, 2, 5])
@pytest.mark.parametrize("n_rows", [0, 1, 64, 3_000])
def test_near_ties_infinities_and_tiers_are_in_order(n_rows, threads, monkeypatch):
    monkeypatch.setattr(tables, "ROWS_PER_TASK", 50)
    random = np.random.default_rng(n_rows)
    scores = random.choice([*ODD, *random.normal(size=9)], n_rows)
    scores = np.where(random.random(n_rows) < 0.3, np.nextafter(scores, 0), scores)
    tiers = random.integers(3, size=n_rows).astype(np.uint8)

    def key(row):
        return tiers[row], np.isnan(scores[row]), 0 if np.isnan(scores[row]) else -scores[row]

    assert tables.best_first(scores, tiers, Job(threads)).tolist() == sorted(range(n_rows), key=key)
