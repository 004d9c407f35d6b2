"""Study ids and labels across updates, and the incremental update of a real review."""

import shutil
from types import SimpleNamespace

import pyarrow as pa
import pytest

from evimart import group_articles
from evimart.trials.studies.register import Group, PreviousReport, build_register
from tests.support import evimart, query
from tests.trials.samples import build_ris, fetch_changes, fetch_studies, save_file


def test_a_retired_study_regains_its_id_and_a_moved_report_takes_none_along():
    groups = [Group(number, "New 2020", [], None) for number in (1, 2, 3)]
    previous = [
        PreviousReport(7, "Moved 2001", "a", True, False, 1, True),
        PreviousReport(8, "Kept 2002", "b", True, False, 1, False),
        PreviousReport(9, "Returned 2003", "c", False, True, 2, False),
    ]
    tables = (pa.Table.from_pylist([row._asdict() for row in rows]) for rows in (groups, previous))
    register = build_register(*tables, max_study_id=9, reserved_labels=["New 2020"])
    assert [
        (r["study_id"], r["label"], r["merged_into_study_id"]) for r in register.to_pylist()
    ] == [
        (8, "Kept 2002", None),
        (9, "Returned 2003", None),
        (12, "New 2020 (2)", None),
        (7, "Moved 2001", 8),
    ]


@pytest.fixture(scope="module")
def review(shared, tmp_path_factory):
    """Run a real review without CENTRAL, and then with it."""
    directory, out = shared / "data" / "exports" / "one_review", tmp_path_factory.mktemp("review")
    files = [file for file in directory.iterdir() if file.name != "central.ris"]
    group_articles(files, out, incremental=True).close()
    before = fetch_studies(out)
    group_articles([directory], out).close()
    return SimpleNamespace(out=out, before=before)


def find_study(out, title):
    sql = "from trials.trials join trials.articles using (study_id) where articles.title ilike ?"
    return query(out, sql, [f"%{title}%"]).iloc[0]


def test_adding_a_database_to_a_real_review_changes_only_what_it_records(review):
    out, before, after = review.out, review.before, fetch_studies(review.out)
    assert fetch_changed_count(out) == 0  # too much is new for an incremental update
    identifiers = query(out, "select unnest(identifiers), article_id from trials.articles")
    current_ids = dict(identifiers.itertuples(index=False))
    changes = fetch_changes(out, "change, previous_study_id")
    recorded = {study_id for change, study_id in changes if change in ("merge", "split")}
    changed = {study[0] for id_, study in before.items() if after[current_ids[id_]] != study}
    assert changed == recorded
    assert len(changed) < 0.05 * len(set(before.values()))


@pytest.mark.parametrize(
    "titles",
    [
        ("placebo-controlled trial (ABILITY-1)", "open-label period of the ability-3"),
        ("Recovery in Mild-to-Moderate COVID-19", "cognitive functions in Alzheimer's disease pat"),
        ("Recovery in Mild-to-Moderate COVID-19", "therapy ameliorates liver fat"),
        ("therapy ameliorates liver fat", "non-alcoholic fatty liver (NAFLD)"),
        ("caution, causality", "nicotinamide riboside in obese men"),
        ("adalimumab in glomerular disease", "Smoking was not associated%adalimumab"),
        ("The role of ixekizumab in non-rad", "Results from the Coast-X Trial"),
        ("NAD+ biology as a potential", "increases muscle insulin sensitivity in prediabetic"),
    ],
)
def test_unrelated_reports_of_a_real_review_are_apart(review, titles):
    assert len({find_study(review.out, title).study_id for title in titles}) == 2


def test_the_studies_of_a_real_review(review):
    out = review.out
    assert find_study(out, "Smoking was not associated%adalimumab").reports > 15
    assert find_study(out, "placebo-controlled trial (ABILITY-1)").has_main_results
    assert not find_study(out, "Stratified by Baseline MRI and C-R%C-axSpAnd").has_main_results
    assert find_study(out, "Quality of life%16 weeks of golimumab").title.startswith("A randomized")
    assert list(find_study(out, "Recovery in Mild-to-Moderate COVID-19").conditions) == ["COVID-19"]


def fetch_changed_count(out):
    sql = "select value::int from trials.run_info where name = 'articles_changed_since_full_run'"
    return query(out, sql).iloc[0, 0]


def test_an_incremental_update_keeps_old_pairs_and_scores_like_a_full_run(review, tmp_path):
    # A unique e-mail address makes an article count as changed, yet alters none of its features.
    edited = query(
        review.out,
        "select article_id, pmid, articles.title from trials.articles join trials.trials "
        "using (study_id) where reports > 1 and pmid not null order by pmid desc limit 25",
    )
    copies = "".join(
        build_ris(PM=pmid, TI=title, N1=f"{pmid}@example.org") for _, pmid, title in edited.values
    )
    added = build_ris(TI="Sleep with adalimumab: results from the ABILITY-1 trial", AU="Sieper, J")
    out = shutil.copytree(review.out, tmp_path / "out")
    process = evimart("trials", "--add", save_file(tmp_path, copies + added), "--out", out)
    assert process.returncode == 0, process.stderr
    assert fetch_changed_count(out) == 2 * len(edited) + 1
    assert "Incremental update: 51 articles" in process.stdout

    [(change, new_id)] = fetch_changes(out)
    before, after = fetch_studies(review.out), fetch_studies(out)
    assert (change, after.pop(new_id)[1]) == ("new_report", "Sieper 2013")
    assert after == before
    full, incremental = (
        query(directory, "from trials.pairs where ? not in (article_id_a, article_id_b)", [new_id])
        .set_index(["article_id_a", "article_id_b"])
        .probability
        for directory in (review.out, out)
    )
    differences = incremental.sub(full, fill_value=0).abs()
    is_rescored = differences.index.to_frame().isin(list(edited.article_id)).any(axis=1)
    assert differences[~is_rescored].max() == 0
    assert (
        differences[is_rescored].sum() < 0.05 * full.reindex(differences.index)[is_rescored].sum()
    )
