import duckdb
import numpy as np
import pytest

from evimart.responders.terms import Condition, PointsCard, Rule, Score, Variable

NAMES = ["age", "diabetes", "dose"]
SCORE = Score(
    (
        Variable(0),
        Variable(1),
        Rule((Condition(0, ">", 65),)),
        Rule((Condition(1, "no"), Condition(2, "<=", 0.1))),
        Rule((Condition(1, "yes"), Condition(2, ">", -2.5))),
    ),
    (-0.02, 0.5, 1.0, -0.3, 1e-22),
)


@pytest.fixture
def patients():
    rng = np.random.default_rng(0)
    doses = rng.choice([-3, -2.5, 0.1, 0.2], 500)
    return np.column_stack([rng.normal(60, 12, 500).round(), rng.random(500) < 0.3, doses])


def test_labels_read_as_plain_words():
    assert [term.format_label(NAMES) for term in SCORE.terms] == [
        "age",
        "diabetes",
        "age > 65",
        "not diabetes and dose <= 0.1",
        "diabetes and dose > -2.5",
    ]


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_value_at_the_cut_is_not_above_it(dtype):
    x = np.array([[65, 0, 0.1], [66, 1, 0.2]], dtype=dtype)
    assert SCORE.predict(x) == pytest.approx([-1.3 - 0.3, -1.32 + 0.5 + 1])


@pytest.mark.parametrize("score", [SCORE, SCORE.negate(), Score()])
def test_sql_equals_the_prediction(score, patients):
    table = {
        "a": patients[:, 0].astype(int),
        "b": patients[:, 1].copy(),
        "c": patients[:, 2].copy(),
    }
    connection = duckdb.connect()
    connection.register("patients", table)
    rows = connection.sql(
        f"select {score.build_sql(['a + 1 - 1', 'b', 'c'])} from patients"
    ).fetchall()
    assert np.ravel(rows) == pytest.approx(score.predict(patients), abs=1e-12)


def test_points_are_whole_and_in_proportion(patients):
    card = PointsCard.from_score(SCORE, patients, keep_all=True)
    assert (card.points, card.steps) == ((-4, 5, 10, -3, 1), (20, 1, 1, 1, 1))
    assert PointsCard.from_score(SCORE, patients).terms == SCORE.terms[:4]
    assert PointsCard.from_score(Score(), patients) == PointsCard()
    assert card.score.predict(np.array([[70, 1, 0.2]])) == pytest.approx([-14 + 5 + 10 + 1])
