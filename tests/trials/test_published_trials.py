from itertools import combinations

from evimart.demo.literature import write_search
from tests.support import evimart, query
from tests.trials.samples import fetch_rows


def list_pairs_within(groups):
    return {pair for group in groups for pair in combinations(sorted(group), 2)}


def test_the_demo_is_marked_and_its_trials_are_found(demo, tmp_path):
    assert fetch_rows(demo, "select value from trials.run_info where name = 'simulated'") == [
        ("true",)
    ]
    articles = query(demo, "select url, cluster_id from trials.articles")
    articles["trial"] = articles.url.map(write_search(tmp_path))
    actual, true = (
        list_pairs_within(articles.groupby(by).url.agg(list)) for by in ("cluster_id", "trial")
    )
    assert 2 * len(actual & true) / (len(actual) + len(true)) > 0.8


def test_prisma_counts_add_up(grouped):
    counts = dict(fetch_rows(grouped.out, "select stage, count from trials.prisma"))
    in_ris = sum(path.read_text().count("TY  - ") for path in grouped.out.glob("*.ris"))
    assert counts["records"] == in_ris + 9
    assert (counts["unreadable"], counts["deleted"]) == (1, 1)
    assert counts["duplicates"] == in_ris - len(grouped.truth)
    assert fetch_rows(
        grouped.out, "select count(*), count(distinct cluster_id) from trials.articles"
    ) == [(counts["reports"], counts["studies"])]
    assert counts["reports"] == len(grouped.truth) + 7


def test_the_command_names_what_it_could_not_read(grouped):
    assert "cases.xml, record 9, line 35: not well-formed XML" in grouped.stdout
    assert "notes.txt" in grouped.stdout


def test_a_trial_with_its_notices(grouped):
    [(label, primary, reports, numbers, has_retraction)] = fetch_rows(
        grouped.out,
        "select label, primary_article_id, reports, trials.registry_numbers, has_retraction "
        "from trials.trials join trials.articles using (cluster_id) where pmid = '1'",
    )
    assert (label, primary, reports, list(numbers)) == ("Xsimb 2012", "pmid:2", 5, ["NCT99900001"])
    assert has_retraction
    assert fetch_rows(
        grouped.out,
        "select pmid, kind, corrects_article_id from trials.articles where pmid > '5' order by 1",
    ) == [("6", "erratum", "pmid:2"), ("7", "retraction", "pmid:3")]
    retracted = fetch_rows(
        grouped.out, "select pmid from trials.articles where is_retracted order by 1"
    )
    assert retracted == [("3",), ("4",)]


def test_a_platform_trial_is_one_study_that_the_command_lists(grouped):
    sql = "select label, reports from trials.trials where is_platform_trial"
    assert fetch_rows(grouped.out, sql) == [("Xsimb 2012", 5)]
    assert "may give different comparisons: 1\n  Xsimb 2012: 5 reports\n" in grouped.stdout


def test_a_pooled_analysis_is_linked_to_each_trial(grouped):
    cluster = dict(fetch_rows(grouped.out, "select pmid, cluster_id from trials.articles"))
    assert len({cluster["1"], cluster["4"], cluster["5"]}) == 3
    assert fetch_rows(
        grouped.out,
        "select trial_cluster_id, is_own from trials.registrations "
        "where article_id = 'pmid:5' order by number",
    ) == [(cluster["1"], False), (cluster["4"], False)]


def test_every_group_is_explained(grouped):
    assert not fetch_rows(
        grouped.out,
        "select cluster_id from trials.trials left join trials.links using (cluster_id) "
        "group by cluster_id, reports having count(nullif(reason, '')) <> reports - 1",
    )
    assert (
        fetch_rows(grouped.out, "select reason from trials.links where article_id_a = 'pmid:1'")
        == [("Both name NCT99900001",)] * 2
    )


def test_the_command_needs_something_to_read(tmp_path):
    process = evimart("trials", cwd=tmp_path)
    assert process.returncode == 2
    assert "--query" in process.stderr


def test_one_real_review_with_only_trials_grouped_by_the_papers_model(shared, tmp_path):
    directory = shared / "data" / "exports" / "one_review"
    options = ("--only-trials", "--model", "aggregator")
    process = evimart("trials", directory, *options, "--out", tmp_path)
    assert process.returncode == 0, process.stderr
    counts = dict(fetch_rows(tmp_path, "select stage, count from trials.prisma"))
    assert counts["records"] == 84 + 936 + 271 + 272 + 124
    articles = query(tmp_path, "from trials.articles")
    assert len(articles) == counts["reports"]
    assert articles.pmid.dropna().is_unique
    assert sum("pubmed.nbib" in sources for sources in articles.sources) == 84
    assert articles.is_set_aside[articles.kind == "review"].mean() > 0.8
    assert not articles.is_set_aside[articles.kind == "registry_entry"].any()
    assert articles.cluster_id[articles.is_set_aside].is_unique
    # Fitted on balanced pairs, it finds few pairs negligible, where the default finds most so.
    assert len(query(tmp_path, "select probability from trials.pairs")) > 50 * len(articles)
