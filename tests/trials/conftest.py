import pickle
from types import SimpleNamespace

import pytest
from filelock import FileLock

from evimart.demo.literature import write_search
from tests.support import evimart
from tests.trials.mock_pubmed import serve_mock_pubmed
from tests.trials.samples import build_article, build_article_set, read_record_rows, save_file


@pytest.fixture
def read(tmp_path):
    """Return a function that saves `content` as a file and reads its records."""
    return lambda content, name="export.txt": read_record_rows(save_file(tmp_path, content, name))


@pytest.fixture
def pubmed(monkeypatch):
    """Serve a mock PubMed, to which this process and its children send their queries."""
    with serve_mock_pubmed() as server:
        monkeypatch.setenv("EVIMART_EUTILS_URL", server.url)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("NCBI_API_KEY", raising=False)
        yield server


@pytest.fixture(scope="session")
def grouped(tmp_path_factory, worker_id):
    """A simulated search and a file of edge cases, grouped once for all workers."""
    base = tmp_path_factory.getbasetemp()
    out = (base if worker_id == "master" else base.parent) / "it's a {{ search }}"
    with FileLock(out.with_suffix(".lock")):
        if not (run_path := out.with_suffix(".pickle")).exists():
            truth = write_search(out, trials=60, seed=3)
            save_file(out, build_edge_cases(), "cases.xml")
            save_file(out, "Ask the librarian.", "notes.txt")
            process = evimart("trials", out, "--out", out)
            assert process.returncode == 0, process.stderr
            run_path.write_bytes(pickle.dumps({"truth": truth, "stdout": process.stdout}))
    return SimpleNamespace(out=out, **pickle.loads(run_path.read_bytes()))


def build_edge_cases():
    def build_numbers(*numbers):
        return "".join(f"<AccessionNumber>NCT9990000{n}</AccessionNumber>" for n in numbers)

    def build_byline(surname, year):
        return f"<PubDate><Year>{year}</Year></PubDate><LastName>{surname}</LastName>"

    retracts = '<CommentsCorrections RefType="RetractionOf"><PMID>{}</PMID></CommentsCorrections>'
    return build_article_set(
        build_article(
            1,
            "Protocol for a platform trial of simulin",
            build_numbers(1) + build_byline("Xsima", 2010),
        ),
        build_article(
            2,
            "To treat or not to treat knee pain with simulin",
            build_numbers(1) + build_byline("Xsimb", 2012),
        ),
        build_article(
            3, "Post hoc analysis of knee pain", build_numbers(1) + build_byline("Xsimc", 2011)
        ),
        build_article(
            4,
            "=To treat or not to treat hip pain with simulin",
            build_numbers(2) + build_byline("Xsimb", 2012),
        ),
        build_article(
            5, "Simulin for knee and hip pain", build_numbers(1, 2) + build_byline("Xsimb", 2012)
        ),
        build_article(6, "Erratum: To treat or not to treat knee pain with simulin (Sim Med 2012)"),
        build_article(7, "Retraction.", citation=retracts.format(3) + retracts.format(4)),
        build_article(8, "Withdrawn by the database"),
        build_article(9, "<i>Damaged"),
        "<DeleteCitation><PMID>8</PMID></DeleteCitation>",
    )
