"""Each job in Chromium, from an empty directory to its report, without a terminal."""

import csv
import io
from contextlib import suppress
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
import rispy
from playwright.sync_api import TimeoutError as PlaywrightTimeoutError
from playwright.sync_api import expect

from evimart import check_study
from evimart.demo.literature import write_search
from tests.pages.browser import open_page, serve_dashboard, wait_for_page
from tests.pages.fixtures import COLUMN, MARKUP, TREATED
from tests.support import query
from tests.trials.mock_pubmed import serve_mock_pubmed

TIMEOUT_MILLISECONDS = 180_000
expect.set_options(timeout=TIMEOUT_MILLISECONDS)


@pytest.fixture
def directory(tmp_path_factory):
    return tmp_path_factory.mktemp("a user's directory é")


@pytest.fixture
def open_tab(browser, directory):
    """Return a function that opens a tab. No tab may request anything beyond the dashboard."""
    with (
        serve_mock_pubmed() as pubmed,
        serve_dashboard(directory, EVIMART_EUTILS_URL=pubmed.url) as url,
        browser.new_context(viewport={"width": 1400, "height": 900}) as context,
    ):
        pubmed.entry_dates = {4242: "2020/01/01"}
        context.set_default_timeout(TIMEOUT_MILLISECONDS)
        origin, requested = url.partition("?")[0], []
        assert context.request.get(origin).status == 403
        context.on("request", lambda request: requested.append(request.url))

        def open_new_tab():
            page = context.new_page()
            page.goto(url)
            return page

        yield open_new_tab
        for page in context.pages:
            assert "token" not in page.url
            assert page.get_by_test_id("stException").count() == 0
        assert not [url for url in requested if not url.startswith((origin, "data:", "blob:"))]


def click_button(page, name):
    page.get_by_role("button", name=name).first.click()


def select_options(page, label, *options):
    """Pick each of `options`. A rerun from the last choice may replace the open list."""
    for name in options:
        field, option = page.get_by_role("combobox", name=label), page.get_by_role("option")
        for _ in range(5):
            with suppress(PlaywrightTimeoutError):
                field.click()
                field.fill(name[:4])
                option.get_by_text(name, exact=True).click(timeout=3_000)
                break
        else:
            pytest.fail(f"{label} has no option {name}")
        field.blur()  # Escape would clear the choice
        wait_for_page(page, "New study")


def upload_exports(page, files):
    page.locator("input[type=file]").first.set_input_files(files)
    expect(page.get_by_role("button", name="Remove")).to_have_count(len(files))
    click_button(page, "Group by trial")


def download_file(page, name):
    with page.expect_download() as pending:
        click_button(page, name)
    return pending.value.path()


def read_decisions(directory):
    with (directory / "decisions.csv").open(encoding="utf-8-sig") as file:
        return [row["decision"] for row in csv.DictReader(file)]


def simulate_patients():
    random, size = np.random.default_rng(2), 800
    is_treated, has_marker = random.random((2, size)) < 0.5
    is_cured = random.random(size) < np.where(is_treated & has_marker, 0.8, 0.3)
    columns = {"arm": np.where(is_treated, TREATED, "usual care"), COLUMN: has_marker * 1}
    return pd.DataFrame(columns | {"cured": is_cured * 1, "recovered": is_cured * 1})


def build_possible_duplicates():
    """Build two pairs of records that share a title and an author, and differ in their pages."""
    return "".join(
        f"TY  - JOUR\nTI  - {title}\nAU  - Xsim{title[:4]}, A.\nJO  - Simulated Medicine\n"
        f"PY  - 2020\nVL  - 7\nSP  - {page}\nER  - \n"
        for title in (
            "Knitting against chess for insomnia in retired lighthouse keepers",
            "Marmalade against porridge for winter fatigue in night porters",
        )
        for page in (11, 52)
    )


def test_a_study_from_an_upload_to_its_report(open_tab, directory):
    page = open_tab()
    page.get_by_role("link", name="Start a study").click()
    wait_for_page(page, "New study")
    content = simulate_patients().to_csv(index=False).encode()
    upload = {"name": "simulated.csv", "mimeType": "text/csv", "buffer": content}
    page.locator("input[type=file]").set_input_files([upload])
    select_options(page, "Treatment column", "arm")
    select_options(page, "Value of the treated arm", TREATED)
    select_options(page, "Outcome column", "cured")
    select_options(page, "Good outcome", "1")
    select_options(page, "Adjust for", COLUMN, "recovered")
    expect(page.locator(".notice.bad")).to_contain_text("recovered")  # it leaks the outcome
    page.get_by_role("combobox", name="Adjust for").press("Backspace")
    expect(page.locator(".notice.good")).to_contain_text("No problem found")
    page.get_by_role("heading", name="Check and run").click()  # closes the list
    click_button(page, "Save and run")
    expect(page.get_by_role("button", name="Stop")).to_be_visible()
    page.get_by_role("link", name="See the verdict").click()
    wait_for_page(page, "Verdict")
    expect(page.locator(".lead")).to_contain_text(TREATED)

    check = check_study(directory / "study.yml")
    assert check.treated_patients == query(directory, "from responders.summary").treated_patients[0]
    assert (directory / "uploads" / "simulated.csv").stat().st_mode & 0o777 == 0o600
    open_page(page, "Calculator")
    labels = page.get_by_test_id("stWidgetLabel").all_inner_texts()
    assert COLUMN in [label.replace("\N{WORD JOINER}", "").strip() for label in labels]
    open_page(page, "Export")
    with page.expect_download() as pending:
        click_button(page, "Both, with SVG")
        expect(page.get_by_test_id("stProgress")).to_contain_text("Writing report")
    with ZipFile(io.BytesIO(pending.value.path().read_bytes())) as archive:
        assert {"report.html", "report.docx", "figures/01-attrition.svg"} <= {*archive.namelist()}


def test_a_search_from_uploads_to_its_report(open_tab, directory, tmp_path):
    page = open_tab()
    open_page(page, "Search")
    upload_exports(page, [{"name": "photo.ris", "mimeType": "text/plain", "buffer": b"holiday"}])
    expect(page.locator(".notice.bad")).to_contain_text("photo.ris")

    write_search(tmp_path, trials=30)
    (tmp_path / "odd.ris").write_text(f"TY  - JOUR\nTI  - Zebra {MARKUP}\nER  - \n")
    (tmp_path / "similar.ris").write_text(build_possible_duplicates())
    page.get_by_label("PubMed query").fill("--help")
    upload_exports(page, sorted(file for file in tmp_path.iterdir() if file.is_file()))
    expect(page.get_by_role("link", name="See the trials")).to_be_visible()
    assert len(query(directory, "from trials.articles where pmid = '4242'")) == 1

    earlier_tab = open_tab()
    open_page(earlier_tab, "Export")
    open_page(page, "Trials")
    row = page.locator(".studies tbody tr").nth(1)
    label = row.get_by_role("button").inner_text()
    row.click()
    expect(page.locator(".notice.good")).to_contain_text(f"{label} (")
    page.get_by_role("button", name="Take out").first.dblclick()
    expect(page.locator(".notice.good").first).to_contain_text(f"out of {label}.")
    wait_for_page(page, "Trials")
    assert read_decisions(directory) == ["not_in_study"]
    open_page(page, "Decisions")
    page.get_by_role("button", name="Undo", exact=True).press("Enter")
    expect(page.locator(".lead")).to_contain_text("0 decisions")
    open_page(page, "Trials")
    page.get_by_label("Find a trial").fill("zebra")
    page.keyboard.press("Enter")
    expect(page.locator(".article .title")).to_contain_text(["**b** {{ 7*7 }} :smile:"])

    open_page(page, "Review")
    titles = page.locator(".article .title").all_inner_texts()
    click_button(page, "Same trial")
    expect(page.locator(".lead")).to_contain_text("1 decision made")
    assert read_decisions(directory) == ["same"]
    records = rispy.load(download_file(earlier_tab, "RIS, for EndNote"), encoding="utf-8")
    labels = {record["title"]: record["label"] for record in records}
    assert labels[titles[0].strip()] == labels[titles[1].strip()]
    assert "1 manual decision" in download_file(earlier_tab, "HTML").read_text(encoding="utf-8")

    click_button(page, "Undo last")
    expect(page.locator(".lead")).to_contain_text("0 decisions made")
    expect(page.locator(".article .title")).to_have_text(titles)
    assert read_decisions(directory) == []

    open_page(page, "Duplicates")
    shown_titles, lead = page.locator(".article .title"), page.locator(".lead")
    expect(lead).to_contain_text("2 possible duplicates left")
    first_titles = shown_titles.all_inner_texts()
    click_button(page, "Skip")
    expect(shown_titles).not_to_have_text(first_titles)
    click_button(page, "Duplicates")
    expect(lead).to_contain_text("1 possible duplicate left. 1 decision will apply")
    expect(shown_titles).to_have_text(first_titles)
    wait_for_page(page, "Duplicates")
    page.keyboard.press("n")
    expect(lead).to_contain_text("0 possible duplicates left")
    assert read_decisions(directory) == ["duplicate", "not_duplicate"]
    click_button(page, "Undo last")
    expect(shown_titles).to_have_text(first_titles)
    assert read_decisions(directory) == ["duplicate"]
