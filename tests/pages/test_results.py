"""The public Results class."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import ibis
import pytest

from evimart import InputError, Results
from tests.pages.fixtures import copy_results
from tests.support import query


def test_a_snapshot_is_unchanged_by_a_later_run(format_1, tmp_path):
    later = copy_results(
        format_1, tmp_path / "later", "delete from responders.cohort", "delete from trials.pairs"
    )
    shutil.copy(format_1 / "results.duckdb", tmp_path)
    with Results(tmp_path) as results:
        (later / "results.duckdb").replace(tmp_path / "results.duckdb")
        for name in ("responders.cohort", "trials.pairs"):
            assert results.get_table(name).count().execute() == len(query(format_1, f"from {name}"))
            assert Results(tmp_path).get_table(name).count().execute() == 0


def test_trials_tables_follow_each_action_of_a_review(format_1, tmp_path):
    results = Results(copy_results(format_1, tmp_path))
    review = results.review

    def read_studies():
        studies = results.get_table("trials.trials").to_pyarrow().to_pandas()
        return studies.set_index("study_id").sort_index()

    before = read_studies()
    large, other = before.sort_values("reports", ascending=False).index[:2]
    articles = results.get_table("trials.articles").execute().query("study_id == @large")
    primary, other_primary = before.primary_article_id[[large, other]]
    report = next(id_ for id_ in articles.article_id if id_ != primary)
    cases = [
        (review.join_studies, (primary, other_primary), lambda after: len(after) < len(before)),
        (review.separate_reports, (primary, report), lambda after: len(after) > len(before)),
        (review.remove_report, (report,), lambda after: len(after) > len(before)),
        (review.move_report, (report, other), lambda s: s.reports[other] > before.reports[other]),
        (review.set_primary_report, (report,), lambda s: s.primary_article_id[large] == report),
        (review.rename_study, (large, "ACME"), lambda after: after.label[large] == "ACME"),
        (review.confirm_study, (large,), lambda after: after.is_confirmed[large]),
    ]
    for action, arguments, has_changed in cases:
        decision_id = action(*arguments, note="checked")
        assert has_changed(read_studies()), action
        review.undo_decision(decision_id)
    assert read_studies().equals(before)
    review.merge_duplicates(primary, report)
    review.separate_duplicates(primary, report)
    assert [row.decision for row in results.get_rows("trials.decisions")] == ["not_duplicate"]
    with pytest.raises(InputError, match="no article"):
        review.remove_report("pmid:0")


def test_an_invalid_decisions_file_is_an_error_until_it_is_fixed(format_1, tmp_path):
    results = Results(copy_results(format_1, tmp_path))
    (tmp_path / "decisions.csv").write_text("article_id_a,article_id_b,decision\n1,2,perhaps\n")
    with pytest.raises(InputError, match="perhaps"):
        results.get_table("trials.trials")
    assert results.get_table("responders.summary").count().execute() == 1
    (tmp_path / "decisions.csv").unlink()
    assert results.get_table("trials.trials").count().execute() > 0


def test_one_table_can_be_queried_from_many_threads(format_1):
    cohort = Results(format_1).get_table("cohort")
    with ThreadPoolExecutor(4) as pool:
        counts = pool.map(lambda size: len(cohort.limit(size).to_pyarrow()), range(1, 40))
        assert list(counts) == list(range(1, 40))


def test_reading_a_current_table_does_not_wait_for_the_lock(format_1):
    results = Results(format_1)
    with ThreadPoolExecutor(1) as pool, results.lock_search():
        assert pool.submit(results.count_rows, "trials.trials").result(timeout=60) > 0


def test_ordinary_ibis_calls_work(format_1):
    cohort = Results(format_1).get_table("responders.cohort")
    size = cohort.count().execute()
    arms = ibis.memtable({"treated": [0, 1], "arm": ["old", "new"]})
    assert cohort.join(arms, "treated").cache().count().execute() == size
    assert cohort.to_pyarrow_batches(chunk_size=500).read_all().num_rows == size
    assert cohort.alias("c").sql("select count(*) as n from c").execute().n[0] == size
    with pytest.raises(ibis.IbisError, match="Multiple backends"):
        cohort.union(Results(format_1).get_table("responders.cohort")).execute()


@pytest.mark.parametrize("name", ["format_1", "demo"])
def test_every_chart_is_valid_vega_lite(name, request):
    results = Results(request.getfixturevalue(name))
    assert {"effects", "balance", "survival", "timeline", "prisma"} <= set(results.list_charts())
    for chart in results.list_charts():
        assert results.get_chart(chart).to_dict(validate=True)["width"]


def test_unknown_names_suggest_the_nearest(format_1):
    results = Results(format_1)
    calls = {
        r"Did you mean 'responders\.cohort'": lambda: results.get_table("responders.chort"),
        "ambiguous": lambda: results.get_table("run_info"),
        "Did you mean 'balance'": lambda: results.get_chart("balanse"),
        "Did you mean 'method'": lambda: results.get_chart("percentiles", metod="msm"),
        "Did you mean 'msm'": lambda: results.get_chart("percentiles", method="mms"),
        "must end in": lambda: results.write_report("report.pdf"),
        "Did you mean 'xlsx'": lambda: results.export(format="xls"),
    }
    for message, call in calls.items():
        with pytest.raises(InputError, match=message):
            call()
    assert "responders: 22 tables, simulated; trials: 14 tables" in repr(results)
