"""Weights for discontinuation must restore the risk profile of the patients who started."""

import numpy as np
import pytest
from scipy.special import expit

from evimart.responders.adjustment.censoring import find_interval_edges, fit_censoring
from evimart.responders.patients.follow_up import FollowUp
from evimart.stats.design_matrix import DesignMatrix


@pytest.mark.parametrize(("horizon", "end"), [(240, 240), (90, np.inf)])
def test_weights_undo_selective_stopping_at_refills(horizon, end):
    """A third stop at the first refill, and the entry date decides the end of the data."""
    rng, count = np.random.default_rng(0), 20_000
    risk, entry = rng.normal(0, 0.6, count), rng.uniform(0, 1_000, count)
    refills = rng.geometric(expit(-2 + 0.8 * risk)) * (rng.random(count) > expit(-0.6 + 0.8 * risk))
    stop_day, data_end = 60.0 + 30 * refills, np.ceil(1_000 - entry)
    time, is_never = np.minimum(stop_day, data_end), np.zeros(count, bool)
    follow_up = FollowUp(time, is_never, is_never, horizon, end=end, is_stopped=stop_day < data_end)
    edges = find_interval_edges(follow_up)

    def build_design(rows):
        return DesignMatrix.from_columns([risk, entry], rows), np.zeros(3)

    model = fit_censoring(follow_up, np.arange(count), edges, [build_design])
    for day in (75, 135, 225):
        weights = model.stabilised[np.searchsorted(edges, day)] * (time >= day)
        assert risk[time >= day].mean() < -0.08
        assert abs(np.average(risk, weights=weights)) < 0.035
