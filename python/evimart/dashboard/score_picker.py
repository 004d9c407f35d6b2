"""The choice of a score, which the Scores and Calculator pages share."""

from evimart import Results
from evimart.dashboard import ui
from evimart.results.queries.scores import ScoreData, list_score_tests, load_score


def choose_score(results: Results) -> ScoreData:
    methods = {test.method_label: test.method for test in list_score_tests(results)}
    return load_score(results, methods[ui.choose_option("Method", list(methods), "method")])
