"""Extracts that others wrote, in OMOP and Tuva layouts."""

import duckdb
import pytest
import yaml
from statsmodels.duration.hazard_regression import PHReg

from evimart.errors import InputError
from tests.claims.direct import build_models
from tests.claims.handmade import fetch_rows, write_table
from tests.support import evimart, query


def test_eunomia_gives_the_book_of_ohdsis_cohort(shared):
    built = build_models(
        claims=shared / "data/claims/omop_eunomia", layout="omop", design="celecoxib"
    )
    cohort = built.sql("from cohort").df()
    assert cohort.index_drug.value_counts().to_dict() == {"celecoxib": 1800, "diclofenac": 830}
    assert cohort.is_event.sum() == 479
    cox = PHReg(cohort.days_to_event, cohort[["treated"]], cohort.is_event, ties="breslow").fit()
    assert cox.params[0] == pytest.approx(0.29723, abs=1e-5)


def test_synpuf_is_read_through_its_concepts_and_source_codes(shared):
    directory = shared / "data/claims/omop_synpuf_50"
    built = build_models(claims=directory, layout="omop")
    diagnosed = duckdb.sql(f"""
        select person_id from read_csv('{directory}/condition_occurrence.csv', all_varchar = true)
        group by person_id
        having bool_or(condition_source_value like '345%')
            or count(distinct condition_start_date) filter (condition_source_value = '78039') > 1
    """).fetchall()
    assert fetch_rows(built, "select patients from int_cohort__attrition where step = 1") == [
        (len(diagnosed),)
    ]
    assert fetch_rows(built, "select count(*) from int_cohort__attrition where not is_applied") == [
        (3,)
    ]


@pytest.mark.parametrize("directory", ["tuva_2022", "tuva_2026"])
def test_tuva_names_what_it_lacks_and_reads_no_identity(shared, tmp_path, directory):
    study = {"claims": shared / "data/claims" / directory, "layout": "tuva"}
    with pytest.raises(InputError, match=r"(?s)drug_map.*days_supply"):
        build_models(**study)

    # Any NDC will do for celecoxib here: the design needs no supply.
    ndc = write_table(tmp_path / "ndc.csv", "code drug", [("49999057690", "celecoxib")])
    built = build_models(**study, design="celecoxib", drug_map=ndc)
    [(users,)] = duckdb.sql(f"""
        select count(distinct columns('^(patient|person)_id'))
        from '{study["claims"]}/pharmacy_claim.csv' where ndc_code::text = '49999057690'
    """).fetchall()
    assert users > 0
    assert fetch_rows(built, "select patients from int_cohort__attrition where step = 1") == [
        (users,)
    ]
    private = "first_name|last_name|address|social_security|phone|email|city"
    held = f"from information_schema.columns where regexp_matches(column_name, '{private}')"
    assert fetch_rows(built, held) == []


def test_the_command_gives_the_books_hazard_ratios(shared, tmp_path):
    study = {"claims": str(shared / "data/claims/omop_eunomia"), "layout": "omop"}
    study |= {"design": "celecoxib", "ties": "breslow", "bootstraps": 0}
    (tmp_path / "study.yml").write_text(yaml.safe_dump(study))
    done = evimart("responders", "study.yml", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    ratios = query(tmp_path, "from responders.hazard_ratios where population = 'all'")
    estimates = ratios.set_index("estimator").estimate
    assert estimates["crude"] == pytest.approx(1.34612, abs=1e-5)
    assert 0.92 < estimates["weighted"] < 1.40
    # As in the book, the excess of bleeds does not outlive adjustment.
    assert ratios.set_index("estimator").ci_low["weighted"] < 1
