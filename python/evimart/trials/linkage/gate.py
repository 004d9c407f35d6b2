"""The paper's gate: the probability that an article reports a clinical trial."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse
from scipy.special import expit
lazy from sklearn.linear_model import LogisticRegression

from evimart.errors import InputError
from evimart.trials.linkage.logistic import Logistic
from evimart.trials.linkage.model import SHIPPED_DIRECTORY

# An assumption: indexers give no trial type to about one report of a trial in ten, mostly
# secondary analyses. So indexing without one divides the odds by ten, and doesn't rule out.
UNTAGGED_SHARE = 0.1
MIN_ARTICLES = 20


def predict_trial_probability(articles: pa.Table) -> pa.Table:
    """Score the rows of `int_linkage__gate_cues`."""
    gate = Logistic.model_validate_json((SHIPPED_DIRECTORY / "gate.json").read_bytes())
    cues, matrix = _build_cue_matrix(articles)
    logits = gate.intercept + matrix @ np.array([gate.weights.get(cue, 0.0) for cue in cues])
    is_typed, is_indexed = (articles[name].to_numpy() for name in ("has_trial_type", "is_indexed"))
    probability = expit(logits + is_indexed * np.log(UNTAGGED_SHARE))
    return pa.table(
        {
            "article_id": articles["article_id"],
            "trial_probability": np.where(is_typed, 1.0, probability),
            "basis": pa.array(
                np.where(is_typed | is_indexed, "publication types", "text"), "string"
            ),
        }
    )


def fit_gate(articles: pa.Table) -> Logistic:
    """Fit the text model to the rows of `int_linkage__gate_cues` that have `is_trial`."""
    articles = articles.filter(articles["is_trial"].is_valid())
    is_trial = articles["is_trial"].to_numpy()
    if min(is_trial.sum(), (~is_trial).sum()) < MIN_ARTICLES:
        raise InputError(
            f"The gate needs {MIN_ARTICLES} trials and as many other articles, as told by their "
            "publication types. Give PubMed XML or MEDLINE files."
        )
    cues, matrix = _build_cue_matrix(articles)
    fit = LogisticRegression(C=0.3, max_iter=1000).fit(matrix, is_trial)
    weights = sorted(zip(cues, fit.coef_[0].round(3).tolist(), strict=True))
    return Logistic(intercept=fit.intercept_[0].round(3), weights=dict(weights))


def _build_cue_matrix(articles: pa.Table) -> tuple[list[str], sparse.csr_array]:
    lists = articles["cues"].combine_chunks()
    cues = lists.flatten().dictionary_encode()
    coordinates = pc.list_parent_indices(lists).to_numpy(), cues.indices.to_numpy()
    shape = len(articles), len(cues.dictionary)
    return cues.dictionary.to_pylist(), sparse.csr_array((np.ones(len(cues)), coordinates), shape)
