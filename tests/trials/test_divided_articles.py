"""Stored decisions on an article whose records share a PMID or DOI, and now stay apart."""

import pyarrow as pa
import pytest

from evimart.trials.review.decisions import (
    DuplicateDecision,
    read_decisions,
    read_duplicate_decisions,
)
from tests.trials.samples import get_values
from tests.trials.test_duplicates import OTHER_AUTHOR, OTHER_TITLE, assign_changes

HEADER = "article_id_a,article_id_b,decision,other_ids_a,reports"
AMBIGUOUS = "PMID or DOI of several articles"
UNRELATED = {"PM": 2, "TI": "Yoga for asthma", "SP": 500}
SECOND = OTHER_TITLE | OTHER_AUTHOR | {"SP": 300}
RECORDS = {
    "pmid:1": [{"PM": 1, "AB": "Text."}, SECOND | {"PM": 1}, UNRELATED],
    "doi:10.5555/a": [{"DO": "10.5555/a", "AB": "Text."}, SECOND | {"DO": "10.5555/a"}, UNRELATED],
}


def list_merged_identifiers(directory, shared_id):
    """List the other ids that the dashboard stored while the first two records were one article."""
    first, second, _ = rows = assign_changes(directory, RECORDS[shared_id])
    assert len({row["article_id"] for row in rows}) == 3
    decision = DuplicateDecision(1, True, [first["record_key"]], [second["record_key"]])
    article_id, *others = assign_changes(directory, RECORDS[shared_id], [decision])[0][
        "identifiers"
    ]
    assert article_id == shared_id
    return " ".join(others)


def resolve_decision(directory, line, records):
    (directory / "decisions.csv").write_text(f"{HEADER}\n{line}\n")
    rows = assign_changes(directory, records, read_duplicate_decisions(directory))
    articles = pa.Table.from_pylist(rows).select(["identifiers", "pmid", "doi"])
    [decision] = read_decisions(directory, articles).to_pylist()
    return decision, get_values(rows, "article_id")


@pytest.mark.parametrize("shared_id", RECORDS)
@pytest.mark.parametrize("kind", ["same", "different", "confirm"])
def test_a_decision_stays_with_the_record_that_the_reviewer_saw(tmp_path, shared_id, kind):
    other_ids = list_merged_identifiers(tmp_path, shared_id)
    line = f"{shared_id},pmid:2,{kind},{other_ids},{shared_id} pmid:2"
    decision, article_ids = resolve_decision(tmp_path, line, RECORDS[shared_id])
    assert (decision["article_id_a"], decision["status"]) == (article_ids[0], "applied")
    assert decision["reports"] == [article_ids[0], "pmid:2"]


def test_a_decision_does_not_follow_an_id_of_the_other_record(tmp_path):
    first, second, unrelated = RECORDS["pmid:1"]
    other_ids = "doi:10.5555/b " + list_merged_identifiers(tmp_path, "pmid:1")
    line, second = f"pmid:1,pmid:2,same,{other_ids},", second | {"DO": "10.5555/b"}
    decision, article_ids = resolve_decision(tmp_path, line, [first, second, unrelated])
    assert (decision["article_id_a"], decision["status"]) == (article_ids[0], "applied")
    decision, _ = resolve_decision(tmp_path, line, [first | {"VL": 8}, second, unrelated])
    assert (decision["article_id_a"], decision["status"]) == ("pmid:1", AMBIGUOUS)


def test_a_merge_applies_to_the_record_that_the_reviewer_saw(tmp_path):
    line = f"pmid:1,pmid:2,duplicate,{list_merged_identifiers(tmp_path, 'pmid:1')},"
    _, (first, second, third) = resolve_decision(tmp_path, line, RECORDS["pmid:1"])
    assert first == third != second


@pytest.mark.parametrize("shared_id", RECORDS)
@pytest.mark.parametrize(
    "line", ["{},2,same,,", "2,{},duplicate,,", "{},,primary,,", "2,,confirm,,2 {}"]
)
def test_a_shared_id_alone_is_listed_as_not_applied(tmp_path, shared_id, line):
    decision, article_ids = resolve_decision(tmp_path, line.format(shared_id), RECORDS[shared_id])
    assert decision["status"] == AMBIGUOUS
    assert len(set(article_ids)) == 3
    assert shared_id in (decision["article_id_a"], decision["article_id_b"], *decision["reports"])
