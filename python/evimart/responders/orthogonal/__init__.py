"""The `orthogonal` score: residualise, test, average over sparse models, and project."""

from evimart.responders.orthogonal.effect_model import EffectModel
from evimart.responders.terms import Score

_SIGNIFICANCE_LEVEL = 0.05  # of the test for effect modification


def fit_orthogonal(model: EffectModel) -> Score:
    """Fit a score on the scale of `model`, higher where treatment raises the outcome more."""
    return model.fit_score() if model.p_value <= _SIGNIFICANCE_LEVEL else Score()
