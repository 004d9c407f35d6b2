"""The manual's commands run, its links lead somewhere, and it lists every published table."""

import random
import re
import shlex
import shutil

import click
import pytest

from evimart import cli
from evimart.paths import get_results_path
from tests.runner.inputs import EXPORT
from tests.support import ROOT, evimart, query

PAGES = {page.name: page for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]}
# These need a server, a cluster or labels. Their own tests run them; here they are only parsed.
UNRUN_ARGUMENTS = {"dashboard", "train", "--model", "--query", "--spark", "--reuse-cohort"}
UNRUN_ARGUMENTS |= {"--add", "--screening"}


def find_code_blocks(page, languages):
    return re.findall(rf"```(?:{languages})\n(.*?)```", PAGES[page].read_text("utf-8"), re.DOTALL)


def list_commands(page):
    lines = "".join(find_code_blocks(page, "sh|bash")).replace("\\\n", " ").splitlines()
    words = (shlex.split(line.removeprefix("uv run "), comments=True) for line in lines)
    return [command[1:] for command in words if command[:1] == ["evimart"]]


DOCUMENTED_COMMANDS = list(
    dict.fromkeys(tuple(command) for page in PAGES for command in list_commands(page))
)


@pytest.fixture(scope="module")
def example_directory(tmp_path_factory, demo):
    """A directory with the files that the pages speak of."""
    directory, draw = tmp_path_factory.mktemp("example_directory"), random.Random(1)
    rows = [
        f"{n},{draw.choice(['new', 'old'])},{draw.choice(['yes', 'no'])},"
        f"{draw.randint(20, 80)},{draw.choice('FM')},{draw.random():.2f}\n"
        for n in range(300)
    ]
    for name in ("patients.csv", "new_patients.csv"):
        (directory / name).write_text("patient_id,drug,relapse,age,sex,lab_a\n" + "".join(rows))
    (directory / "study.yml").write_text(find_code_blocks("study.md", "yaml")[0])
    for name in ("exports", "DIR"):
        (directory / name).mkdir()
    (directory / "exports" / "one.ris").write_text(EXPORT)
    shutil.copy(get_results_path(demo), directory / "DIR")
    return directory


def test_every_command_shown_takes_the_options_shown():
    assert len(DOCUMENTED_COMMANDS) > 8
    for name, *arguments in DOCUMENTED_COMMANDS:
        command = cli.evimart.commands[name]
        command.make_parser(click.Context(command)).parse_args(arguments)


def test_the_commands_and_code_of_the_pages_run(example_directory, monkeypatch):
    for command in DOCUMENTED_COMMANDS:
        if UNRUN_ARGUMENTS.isdisjoint(command):
            # The last value of an option counts, and a small cohort takes the same steps.
            size = ["--patients", 1_500] if command[0] == "simulate" else []
            process = evimart(*command, *size, cwd=example_directory)
            assert process.returncode == 0, (command, process.stderr)
    again = ("responders", "simulated/study.yml", "--reuse-cohort", "--out", "simulated")
    assert evimart(*again, cwd=example_directory).returncode == 0
    assert len(query(example_directory / "results", find_code_blocks("study.md", "sql")[0])) == 1
    assert query(example_directory / "review", find_code_blocks("search.md", "sql")[0]).empty
    monkeypatch.chdir(example_directory)
    for page in ("scoring.md", "tutorial-review.md"):
        exec(find_code_blocks(page, "python")[0], {})
    assert (example_directory / "example" / "review" / "decisions.csv").exists()


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_to_a_file_and_heading(page):
    for path, anchor in re.findall(
        r"\]\((?!http)([^)#]*)#?([^)]*)\)", PAGES[page].read_text("utf-8")
    ):
        target = PAGES[page].parent / path if path else PAGES[page]
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8").lower())
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]


def test_the_page_of_tables_lists_each_one(demo):
    published = query(demo, "select schema_name || '.' || table_name as name from duckdb_tables()")
    listed = re.findall(
        r"`((?:responders|trials|main)\.\w+)`", PAGES["tables.md"].read_text("utf-8")
    )
    assert set(listed) == set(published.name)
