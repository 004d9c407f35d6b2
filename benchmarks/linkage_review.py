"""A simulated reviewer who answers the top of the review queue from the labels.

It runs the product's own grouping and queue on held-out probabilities, one answer at a time.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import duckdb
import numpy as np
import pyarrow as pa

from evimart.trials.linkage.arrays import Integers
from evimart.trials.linkage.evaluation import MIN_PROBABILITY, count_links
from evimart.trials.linkage.training import Predictions
from evimart.trials.review.decisions import SCHEMA
from evimart.trials.studies.grouping import build_groups
from evimart.trials.studies.queries import build_query
from evimart.trials.studies.rules import Article

_ARTICLES = """
    select article_id, cluster_id, centrality, 'article' as kind, false as is_set_aside,
        []::struct(registry varchar)[] as registrations, []::varchar[] as trial_series
    from group_rows"""
_NEXT_QUESTION = build_query(
    "ranked_queue",
    questions=build_query(
        "review_queue",
        articles=_ARTICLES,
        groups="from group_rows",
        pairs="from pair_rows",
        decisions="from decision_rows",
    ),
)


@dataclass
class Review:
    """One search under review. An article's id is its zero-padded index."""

    trials: Integers
    pairs: pa.Table
    threshold: float
    decisions: list[dict[str, object]] = field(default_factory=list)

    def simulate(self, connection: duckdb.DuckDBPyConnection, max_answers: int) -> Integers:
        """Return the correct, true and predicted link counts after 0, 1, 2... answers."""
        rows = [
            Article(f"{i:06}", i, "article", [], [], None, False) for i in range(len(self.trials))
        ]
        articles = pa.Table.from_pylist([row._asdict() for row in rows])
        connection.register("pair_rows", self.pairs)
        counts = []
        while True:
            decisions = pa.Table.from_pylist(self.decisions, SCHEMA)
            groups = build_groups(articles, self.pairs, decisions, self.threshold)
            counts.append(count_links(self.trials, groups["cluster_id"].to_numpy()))
            connection.register("group_rows", groups)
            connection.register("decision_rows", decisions)
            query = f"select article_id_a, article_id_b from ({_NEXT_QUESTION}) where rank = 1"
            if len(counts) > max_answers or not (question := connection.sql(query).fetchall()):
                return np.array(counts)
            [(a, b)] = question
            is_same = self.trials[int(a)] == self.trials[int(b)]
            self.decisions.append(
                {"row_number": len(counts), "article_id_a": a, "article_id_b": b, "reports": []}
                | {"decision": "same" if is_same else "different"}
            )


def simulate_reviews(
    predictions: Predictions, thresholds: dict[int, float], rates: Sequence[float]
) -> list[dict[str, float]]:
    """Review each search on its own, with `rate` answers for each of its articles.

    Args:
        predictions: Held-out probabilities.
        thresholds: The threshold of each topic to review.
        rates: The numbers of answers an article to report.
    """
    pairs, connection = predictions.pairs, duckdb.connect(config={"threads": 1})
    totals = np.zeros((len(rates), 4))
    for topic, threshold in thresholds.items():
        articles = np.flatnonzero(pairs.topics == topic)
        rows = (pairs.topics[pairs.a] == topic) & (predictions.probability >= MIN_PROBABILITY)
        a, b = ([f"{i:06}" for i in end[rows] - articles[0]] for end in (pairs.a, pairs.b))
        table = pa.table(
            {
                "article_id_a": pa.array(a, pa.string()),
                "article_id_b": pa.array(b, pa.string()),
                "probability": predictions.probability[rows],
                "reason": pa.repeat("", len(a)),
            }
        )
        budgets = np.round(np.multiply(rates, len(articles))).astype(int)
        counts = Review(pairs.trials[articles], table, threshold).simulate(connection, max(budgets))
        answers = np.minimum(budgets, len(counts) - 1)
        totals += np.c_[counts[answers], answers]
    return [
        {"rate": rate, "answers": answers, "link_f1": 2 * correct / (true + predicted)}
        | {"split": 1 - correct / true, "link_precision": correct / predicted}
        for rate, (correct, true, predicted, answers) in zip(rates, totals, strict=True)
    ]
