"""The pages of a search, run without a browser."""

from urllib.parse import quote

import duckdb
import pandas as pd
import pytest
from filelock import FileLock

from evimart import Results
from evimart.dashboard import runs
from evimart.paths import ensure_work_directory
from evimart.results.queries.search import find_article
from evimart.results.queries.study_finder import find_studies
from evimart.results.views.articles import highlight_shared, render_comparison
from tests.pages.fixtures import (
    MARKUP,
    click_button,
    click_element,
    copy_results,
    find_elements,
    find_widget,
    get_text,
)
from tests.support import query


@pytest.fixture
def search(format_1, tmp_path):
    return copy_results(format_1, tmp_path, "drop schema responders cascade")


def read_studies(directory):
    studies = Results(directory).query_search("from trials.trials").to_pandas()
    return studies.set_index("label").sort_index()


def list_labels(page):
    return find_elements(page, "//tbody/tr/td[1]//text()")


@pytest.fixture(scope="module")
def searchable_results(format_1, tmp_path_factory):
    change = """
        update trials.articles set
            title = 'Sjögren syndrome in COVID\u201119', authors = ['Møller, A.'],
            abstract = 'We report the open ABILITY-3 and RoPE trials in zebras.',
            identifiers = identifiers || ['doi:10.1000/abc.12', 'pmid:98765432'],
            named_numbers = ['2004-000671-34', 'NCT01234567']
        where article_number = 7"""
    return Results(copy_results(format_1, tmp_path_factory.mktemp("searchable"), change))


@pytest.mark.parametrize(
    "text",
    [
        *("sjogren", "SJÖGREN covid-19", "covid19", "moller", "ability 3", "ABILITY3", "rope"),
        *("https://doi.org/10.1000/ABC.12", "doi: 10.1000/abc.12", "PMID: 98765432"),
        *("https://pubmed.ncbi.nlm.nih.gov/98765432/", "EUCTR2004-000671-34-GB"),
        "ClinicalTrials.gov: nct01234567",
    ],
)
def test_search_ignores_accents_hyphens_and_prefixes(searchable_results, text):
    directory = searchable_results.output_directory
    expected = query(directory, "from trials.articles where article_number = 7").cluster_id
    assert [row.cluster_id for row in find_studies(searchable_results, text, 10)] == list(expected)


def test_search_finds_a_label_first_and_takes_any_text(open_app, search):
    page, label = open_app(search, "trials/groups.py"), read_studies(search).index[40]
    assert f"{label} (" in get_text(page.text_input[0].set_value(label).run())
    for text in ("'; drop % {{", "(*", "\\"):
        assert "No study matches" in get_text(page.text_input[0].set_value(text).run())


@pytest.mark.parametrize("action", ["Take out", "Make primary", "Confirm"])
def test_an_action_reports_its_change_stays_on_the_study_and_can_be_undone(
    open_app, search, action
):
    before = read_studies(search)
    page = open_app(search, "trials/groups.py")
    label = list_labels(page)[0]
    text = get_text(click_button(page, action))
    after = read_studies(search)
    changed = {"Take out": "reports", "Make primary": "primary_article_id"}.get(
        action, "is_confirmed"
    )
    assert after[changed][label] != before[changed][label]
    assert text.count(f"{label} ({after.reports[label]} reports)") >= 1
    assert "Undone" in get_text(click_button(page, "Undo last"))
    assert read_studies(search).equals(before)


@pytest.mark.parametrize(
    ("action", "submit"),
    [("Join another study", "Join these studies"), ("Move", "Move the report there")],
)
def test_a_join_or_a_move_shows_both_studies_first(open_app, search, action, submit):
    before = read_studies(search)
    page = open_app(search, "trials/groups.py")
    label, other = list_labels(page)[::30]
    find_widget(click_button(page, action).text_input, "Find the other study").set_value(
        other
    ).run()
    assert f"{other} ({before.reports[other]} reports)" in get_text(page)
    assert not (search / "decisions.csv").exists()
    text, after = get_text(click_button(page, submit)), read_studies(search)
    assert len(after) == len(before) - (action != "Move")
    [grown] = after[after.reports > before.reports.reindex(after.index)].itertuples()
    assert grown.Index in (label, other) and f"{grown.Index} ({grown.reports} reports)" in text


def test_a_renamed_study_keeps_its_text_and_its_decision_can_be_found(open_app, search):
    page = click_button(open_app(search, "trials/groups.py"), "Confirm")
    find_widget(click_button(page, "Rename").text_input, "Label").set_value(MARKUP)
    assert f"{MARKUP} (" in get_text(click_button(page, "Save the label"))
    page.switch_page("trials/decisions.py").run().text_input[0].set_value("smile").run()
    assert len(find_elements(page, "//button[. = 'Undo']")) == 1
    assert "1 decision," in get_text(click_button(page, "Undo"))
    assert MARKUP not in read_studies(search).index


def test_the_list_keeps_its_page_and_selection_through_a_comparison(open_app, search):
    page = open_app(search, "trials/groups.py")
    first_labels = list_labels(page)
    page.session_state["studies All studies "] = 2
    label = list_labels(page.run())[3]
    assert label not in first_labels
    click_element(page, find_elements(page, "//tbody/tr")[3])
    click_button(page.segmented_control[0].set_value("Closest articles").run(), "Compare")
    assert page.title[0].value == "Review"
    click_button(page, "Skip")
    assert find_elements(page, "//tr[@aria-current = 'true']/td[1]//text()") == [label]


def test_a_skipped_pair_gives_way_to_the_next(open_app, search):
    page = open_app(search, "trials/review.py")
    queue = query(search, "from trials.review_queue order by rank limit 2")
    assert len(queue) == 2
    for pair in queue.itertuples():
        page.button(f"skip {(pair.article_id_a, pair.article_id_b)}").click().run()


@pytest.fixture
def started_searches(monkeypatch):
    """Record the arguments of each run in place of starting it."""
    arguments = []
    monkeypatch.setattr(runs, "start_run", lambda _, job, *__: arguments.append(job.keywords))
    return arguments


def test_an_upload_adds_to_the_search_and_a_file_can_be_removed(open_app, search, started_searches):
    with duckdb.connect(search / "results.duckdb") as connection:
        connection.execute("""
            update trials.run_info set value = 'false' where name = 'simulated';
            insert into trials.run_info (kind, name, value)
            values ('run', 'articles_changed_since_full_run', '3');
            update trials.sources set file = name""")
    page, late = open_app(search, "trials/search.py"), search / "uploads" / "late.ris"
    page.file_uploader[0].set_value([("late.ris", b"TY  - JOUR\nER  - \n", "text/plain")])
    click_button(page, "Group by trial")
    page.checkbox[0].uncheck()
    page.checkbox[-1].check()
    click_button(page, "Group by trial")
    added, removed = started_searches
    assert (added["incremental"], removed["incremental"]) == (None, False)
    assert added["add_files"] == [late] and "paths" not in added
    assert [path.name for path in removed["paths"]] == ["simulated_register.ris", "late.ris"]


def test_duplicates_are_decided_and_changes_are_counted(open_app, demo, tmp_path, started_searches):
    copy_results(
        demo,
        tmp_path,
        "drop schema responders cascade; delete from trials.duplicate_queue",
        "insert into trials.duplicate_queue by name select article_id_a, article_id_b, rank "
        "from trials.review_queue where rank <= 2",
        "insert into trials.changes by name select 'new_report' as change, article_id, study_id "
        "from trials.articles limit 3",
    )
    page = click_button(open_app(tmp_path, "trials/duplicates.py"), "Duplicates")
    text = get_text(click_button(page, "Not duplicates"))
    assert "1 decision will apply" in text and "0 possible duplicates left" in text
    click_button(page, "Update the search now")
    assert started_searches == [{"out": tmp_path}]
    assert "New reports 3" in get_text(page.switch_page("trials/changes.py").run())


def test_a_record_is_separated_from_all_others_and_that_is_undone_at_once(open_app, demo, tmp_path):
    add_records = """
        insert into trials.records
        select records.* replace (record_id + 10_000 * n as record_id, 'record:' || n as record_key)
        from trials.records, range(1, 3) as copies(n) qualify row_number() over (
            partition by n, article_id order by record_id) = 1 and article_id = $$ARTICLE$$;
        update trials.articles set identifiers = identifiers || ['record:1', 'record:2']
        where article_id = $$ARTICLE$$"""
    article = query(demo, "from trials.articles where records = 2 limit 1").iloc[0]
    copy_results(demo, tmp_path, add_records.replace("ARTICLE", article.article_id))
    page = open_app(tmp_path, "trials/groups.py")
    page.session_state["selected article"] = article.article_id
    [button] = find_elements(
        page.run(), f"//*[@data-action = '{quote(f'2 records {article.article_id}')}']"
    )
    click_element(page, button)
    click_button(page, "Not a duplicate", 3)
    decisions = pd.read_csv(tmp_path / "decisions.csv")
    assert set(decisions.article_id_a) == {"record:2"} and decisions.article_id_b.nunique() == 3
    click_button(page, "Undo last")
    assert pd.read_csv(tmp_path / "decisions.csv").empty


def test_screening_shows_in_the_list_and_what_matched_nothing_is_named(open_app, demo, tmp_path):
    copy_results(
        demo,
        tmp_path,
        "update trials.articles set screening_decision = 'excluded' where study_id = 1",
        "insert into trials.prisma by name select 99 as step, 0 as count, unnest(['screened', "
        "'excluded_screening', 'included_studies', 'included_reports']) as stage",
        "insert into trials.screening by name select 'Lost' as title",
    )
    page = open_app(tmp_path, "trials/groups.py")
    find_widget(page.selectbox, "Show").set_value("Screened out").run()
    assert find_elements(page, "//tbody/tr/td[3]/text()") == ["Screened out"]
    assert "omits 1 imported screening" in get_text(page.switch_page("trials/prisma.py").run())


def test_stop_ends_a_search_and_removes_its_uploads(open_app, tmp_path):
    with FileLock(ensure_work_directory(tmp_path) / "run.lock"):  # so that the run can't finish
        page = open_app(tmp_path, "trials/search.py")
        content = b"TY  - JOUR\nTI  - A trial\nER  - \n"
        page.file_uploader[0].set_value([("../one.ris", content, "text/plain")])
        click_button(click_button(page, "Group by trial"), "Stop")
        runs.RUNS[tmp_path, "search"].thread.join()
    assert "cancelled" in get_text(page.run())
    assert not list(tmp_path.rglob("*.ris")) and not (tmp_path / "results.duckdb").exists()


@pytest.mark.parametrize(
    ("text", "other", "expected"),
    [
        ("METHODS: In SELECT-1, 412 took it", "METHODS: SELECT-2 had 412", "412"),
        ("The ACME trial", "Acme's follow-up", "ACME"),
        ("we gave one daily dose of it", "Given one daily dose of this", "one daily dose of"),
    ],
)
def test_what_two_articles_share_is_highlighted(text, other, expected):
    segments = highlight_shared(text, other)
    assert "".join(segment for segment, _ in segments) == text
    assert "".join(segment for segment, is_shared in segments if is_shared) == expected


def test_a_shared_author_is_highlighted_whatever_the_accents(format_1):
    [article_id] = query(format_1, "from trials.articles limit 1").article_id
    article = find_article(Results(format_1), article_id)
    a, b = (article.replace(authors=[name]) for name in ("Xsimoğlu, É.", "Xsimoglu, Emre"))
    assert "<mark>Xsimoglu, Emre</mark>" in render_comparison(a, b)
