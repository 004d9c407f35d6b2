"""Time each page and action in Chromium, from the click until everything is drawn.

python -m benchmarks.pages [--patients N] [--articles N] [--decisions N]
    [--results DIR] [--keep DIR]

Pages read only published tables, so the demo's rows are repeated up to these sizes, with real
abstracts and a protocol of many estimates. A job that is large enough in DIR is timed as it is.
--keep saves the enlarged results, to give as --results next time.
"""

import argparse
import shutil
import tempfile
import time
from collections.abc import Callable
from functools import partial
from math import ceil
from pathlib import Path

import duckdb
from playwright.sync_api import Page

from benchmarks.measure import SHARED, time_program
from evimart import Results
from tests.pages.browser import launch_chromium, open_page, serve_dashboard, wait_for_page
from tests.support import dbt

PAGE_GOAL_SECONDS, ACTION_GOAL_SECONDS = 2.0, 0.5
_TEXT_KEYS = (
    *("patient_id", "article_id", "article_id_a", "article_id_b"),
    *("neighbour_id", "primary_article_id"),
)
_INTEGER_KEYS = ("cluster_id", "article_number", "neighbourhood_id", "trial_cluster_id", "study_id")

type Action = Callable[[], object]


def enlarge_results(path: Path, patient_count: int, article_count: int) -> None:
    """Repeat the rows of each table that has a patient or an article, under new keys."""
    sizes = {"responders": ("cohort", patient_count), "trials": ("articles", article_count)}
    with duckdb.connect(path) as connection:
        jobs = connection.sql("select schema_name from duckdb_tables()").fetchall()
        for job, (unit, target_count) in sizes.items():
            if (job,) not in jobs:
                continue
            [(row_count,)] = connection.sql(f"select count(*) from {job}.{unit}").fetchall()
            copy_count = ceil(target_count / row_count)
            if copy_count == 1:
                continue
            prefix = "printf('%05d', copy) || "
            # An id that starts with `id:` is read from decisions.csv as it is.
            id_prefix = f"'id:' || {prefix}" if job == "trials" else prefix
            changes = {name: id_prefix + name for name in _TEXT_KEYS}
            changes |= {name: f"({name} + copy * {row_count})::int" for name in _INTEGER_KEYS}
            changes["identifiers"] = f"[{id_prefix} name for name in identifiers]"
            tables = connection.execute(
                "select table_name, list(column_name) from duckdb_columns() "
                "where schema_name = ? group by all",
                [job],
            ).fetchall()
            for table, columns in tables:
                replaced = [f"{changes[name]} as {name}" for name in columns if name in changes]
                if table == "trials":
                    replaced += [f"{prefix}{name} as {name}" for name in ("label", "default_label")]
                if replaced:
                    connection.execute(
                        f"create or replace table {job}.{table} as "
                        f"select original.* replace ({', '.join(replaced)}) "
                        f"from range({copy_count}) as copies(copy), {job}.{table} as original "
                        "order by copy"
                    )
            (add_estimates if job == "responders" else add_abstracts)(connection)
            print(f"{row_count * copy_count:,} rows in {job}.{unit}")


def add_estimates(connection: duckdb.DuckDBPyConnection) -> None:
    """Repeat each estimate for 5 outcomes, 50 negative controls, 4 analyses and 6 subgroups."""
    connection.execute("""
        create or replace table responders.estimates as
        select estimates.* replace (
            'outcome ' || o as outcome,
            'Outcome ' || o as outcome_label,
            if(o < 5, 'secondary', 'negative_control') as role,
            if(a = 0, 'primary', 'analysis ' || a) as analysis,
            if(s = 0, 'all', 'subgroup ' || s) as subgroup
        )
        from responders.estimates, range(55) as o(o), range(4) as a(a), range(7) as s(s)
    """)


def add_abstracts(connection: duckdb.DuckDBPyConnection) -> None:
    """Replace the short simulated abstracts, whose size decides an export's and a search's time."""
    connection.execute(
        "create temporary table abstracts as select row_number() over () - 1 as index, abstract "
        "from read_json(?) where abstract <> ''",
        [str(SHARED / "data" / "literature" / "searches.jsonl.gz")],
    )
    connection.execute("""
        create or replace table trials.articles as
        select articles.* replace (abstracts.abstract as abstract)
        from trials.articles as articles
        inner join abstracts on article_number % (select count(*) from abstracts) = index
        order by article_number
    """)


def write_decisions(directory: Path, count: int) -> None:
    """Keep apart `count` pairs that are in different studies, spread over the search."""
    with Results(directory) as results:
        pairs = results.get_table("trials.pairs")
        pairs = pairs.filter(pairs.probability < 0.05)
        articles = results.get_table("trials.articles")
        for side in "ab":
            studies = articles.select(**{f"article_id_{side}": "article_id", side: "study_id"})
            pairs = pairs.join(studies, f"article_id_{side}")
        pairs = pairs.filter(pairs.a != pairs.b).select("article_id_a", "article_id_b")
        chosen = pairs.order_by((pairs.article_id_a + pairs.article_id_b).hash()).limit(count)
        chosen.execute().assign(decision="different").to_csv(
            directory / "decisions.csv", index=False
        )


def list_actions(page: Page) -> dict[str, dict[str, Action]]:
    def click(name: str) -> Action:
        target = page.get_by_test_id("stMain").get_by_text(name, exact=True).first
        return lambda: target.dispatch_event("click")

    def enter(label: str, text: str) -> Action:
        def fill() -> None:
            page.get_by_label(label, exact=True).fill(text)
            page.keyboard.press("Enter")

        return fill

    def click_each(*names: str) -> dict[str, Action]:
        return {name.lower(): click(name) for name in names}

    return {
        "Cohort": {"find a covariate": enter("Find a covariate", "pain")},
        "Outcomes": click_each("Risk difference"),
        "One patient": {"another patient": enter("Step through the cohort", "7")},
        "Scores": {
            "move the cut-off": lambda: page.get_by_role("slider").press("ArrowRight"),
            "look-up table": click("Look-up table"),
        },
        "Calculator": {"change the age": enter("Age", "70")},
        "Trials": click_each("Take out", "Undo last", "Make primary", "Confirm")
        | {
            "first search": enter("Find a trial", "asthma"),
            "search": enter("Find a trial", "heart failure"),
        },
        "Review": click_each("Same trial", "Undo last", "Skip", "Different trials"),
    }


def run_action(page: Page, title: str, action: Action) -> None:
    main = "document.querySelector('[data-testid=stMain]')"
    # Repeated articles read alike, but the class of a button names its pair.
    elements = f"[...{main}.querySelectorAll('.stHtml, [class*=st-key-skip]')]"
    content = f"{elements}.map(element => element.className + element.textContent).join()"
    page.evaluate(f"window.before = {content}")
    action()
    page.wait_for_function(f"{content} != window.before")
    wait_for_page(page, title)


def print_time(name: str, goal_seconds: float, action: Action) -> None:
    start = time.perf_counter()
    action()
    print(f"{name:32} {time.perf_counter() - start:5.2f} s   goal {goal_seconds:g} s")


def time_pages(directory: Path, titles: tuple[str, ...] = ()) -> None:
    """Time the pages with `titles`, by default all, and their actions."""
    with serve_dashboard(directory) as url, launch_chromium() as browser:
        page = browser.new_page(viewport={"width": 1400, "height": 900})
        page.set_default_timeout(120_000)
        start = time.perf_counter()
        page.goto(url)
        wait_for_page(page, page.locator("h1").inner_text())
        print(f"{'First page, with start-up':32} {time.perf_counter() - start:5.2f} s")
        # The server applies the decisions and indexes the search in the background.
        for title in ("Trials", "Review"):
            if page.get_by_role("link", name=title, exact=True).count():
                print_time(
                    f"{title}, just after start-up",
                    PAGE_GOAL_SECONDS,
                    partial(open_page, page, title),
                )
        links = map(str.strip, page.get_by_test_id("stSidebarNavLink").all_inner_texts())
        for title in titles or list(links):
            print_time(title, PAGE_GOAL_SECONDS, partial(open_page, page, title))
            for name, action in list_actions(page).get(title, {}).items():
                print_time(
                    f"  {name}", ACTION_GOAL_SECONDS, partial(run_action, page, title, action)
                )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--patients", type=int, default=135_000)
    parser.add_argument("--articles", type=int, default=100_000)
    parser.add_argument("--decisions", type=int, default=1_000)
    parser.add_argument("--results", type=Path, help="built results to start from")
    parser.add_argument("--keep", type=Path, help="a directory to save the enlarged results in")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        if options.results:
            shutil.copy(options.results / "results.duckdb", directory)
        else:
            dbt("run", out=directory).check_returncode()
        enlarge_results(directory / "results.duckdb", options.patients, options.articles)
        if options.keep:
            options.keep.mkdir(parents=True, exist_ok=True)
            shutil.copy(directory / "results.duckdb", options.keep)
        print(f"{'evimart export':32}{time_program('evimart', 'export', directory)}")
        time_pages(directory)
        write_decisions(directory, options.decisions)
        print(f"Restarted after {options.decisions:,} decisions")
        time_pages(directory, ("Trials", "Review", "Decisions", "PRISMA"))
        # That start regrouped a decisions file that no dashboard had seen. This one has the cache.
        print("Restarted again")
        time_pages(directory, ("Decisions",))


if __name__ == "__main__":
    main()
