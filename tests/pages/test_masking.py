"""No count from 1 to 10 is in the report, or can be derived from it."""

import re
from itertools import combinations

import lxml.html
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evimart import Results
from evimart.results.report.masking.cohort import mask_attrition, mask_balance, mask_histogram
from evimart.results.report.masking.estimates import mask_risk_quarters
from evimart.results.report.masking.study import mask_study
from evimart.results.rows import Row
from evimart.results.views.cohort import list_attrition_steps
from tests.pages.fixtures import (
    COLUMN,
    RARE_LEVEL,
    RARE_VALUE,
    TREATED,
    copy_results,
    read_report,
    write_report,
)
from tests.support import query

SMALL = set(range(1, 11))
quick_settings = settings(max_examples=60, derandomize=True, deadline=None)
small_integers = st.integers(0, 25)


def list_differences(counts):
    return {abs(a - b) for a, b in combinations([0, *counts], 2)}


def build_attrition(counts):
    return [Row(rule="rule", is_applied=True, patients=int(count)) for count in counts]


def build_report(source, directory, *statements, has_figures=True):
    copy_results(source, directory, *statements)
    return read_report(write_report(directory, directory, has_figures))


@quick_settings
@given(st.lists(small_integers, min_size=1, max_size=12))
def test_attrition_gives_no_small_count_or_difference(parts):
    counts = np.cumsum(parts)[::-1]
    masked = mask_attrition(build_attrition(counts))
    assert (
        not list_differences(step.patients for step in masked if step.patients is not None) & SMALL
    )
    assert masked[-1].patients == (None if counts[-1] in SMALL else counts[-1])
    printed = " ".join(f"{box.text} {box.excluded}" for box in list_attrition_steps(masked))
    assert not {int(n) for n in re.findall(r"(\d+)\b(?! rules)", printed)} & SMALL


def test_a_small_step_is_counted_with_the_next():
    boxes = list_attrition_steps(mask_attrition(build_attrition([500, 497, 400, 300])))
    assert [box.text[6:-1] for box in boxes] == ["n = 500", "masked", "n = 400", "n = 300"]
    excluded = ["", "", "Excluded by these 2 rules (n = 100)", "Excluded (n = 100)"]
    assert [box.excluded for box in boxes] == excluded


@quick_settings
@given(st.lists(small_integers, min_size=2, max_size=20).filter(lambda counts: sum(counts) > 10))
def test_no_bar_of_a_histogram_is_small(counts):
    edges = np.arange(len(counts))
    bins = pd.DataFrame({"bin_low": edges, "bin_high": edges + 1, "patients": counts})
    bars = mask_histogram(
        bins.assign(treated=1, arm="A", quantity="propensity", share=bins.patients / sum(counts))
    )
    areas = (bars.share * (bars.bin_high - bars.bin_low) * sum(counts)).round()
    assert areas.sum() == sum(counts)
    assert not set(areas) & SMALL


def test_no_edge_of_a_histogram_marks_a_single_patient():
    counts = pd.Series([0, 0, 1, 0, 30, 40, 0, 0])
    bins = pd.DataFrame({"bin_low": counts.index, "bin_high": counts.index + 1, "patients": counts})
    bars = mask_histogram(bins.assign(treated=1, arm="A", quantity="propensity", share=counts / 71))
    assert bars.bin_low.tolist() == [0, 5, 6]


def build_category(treated, comparator):
    """Build a study with one category, from its levels' counts in each arm."""
    frame = pd.DataFrame({"treated": treated, "comparator": comparator})
    study = Row(treated_patients=sum(treated), comparator_patients=sum(comparator))
    for arm in ("treated", "comparator"):
        share = frame[arm] / frame[arm].sum()
        frame[f"{arm}_mean"] = frame[f"{arm}_weighted_mean"] = share
        frame[f"{arm}_sd"] = np.sqrt(share * (1 - share))
    exact = frame.treated_mean - frame.comparator_mean
    frame = frame.assign(difference_before=exact, difference_after=exact)
    return study, frame.assign(is_flag=True, variable="site", low=0, high=1)


@quick_settings
@given(st.lists(st.tuples(st.integers(0, 60), st.integers(0, 60)), min_size=1, max_size=6))
def test_table_one_leaves_no_small_level_or_remainder(levels):
    study, balance = build_category(*zip((20, 20), *levels, strict=True))
    shown = mask_balance(study, balance)
    for arm in ("treated", "comparator"):
        size = getattr(study, f"{arm}_patients")
        printed = (shown[f"{arm}_mean"] * size).round()
        assert not {*shown[arm], *(size - shown[arm]), size - shown[arm].sum()} & SMALL
        assert not {*printed, *(size - printed)} & SMALL


def test_table_one_is_the_same_for_counts_that_round_alike():
    one, other = (mask_balance(*build_category([n, 200 - n], [90, 110])) for n in (48, 52))
    printed = [c for c in one if c.endswith("_mean") or c.startswith("difference")]
    assert one.treated_mean.tolist() == [0.25, 0.75]
    pd.testing.assert_frame_equal(one[printed], other[printed])


@pytest.fixture(scope="module")
def report(markup_study, tmp_path_factory):
    return write_report(markup_study, tmp_path_factory.mktemp("report"))


def test_the_report_holds_nothing_of_single_patients(report):
    text, figures = read_report(report)
    assert "1,196" in text and "site = north" in text + figures
    assert "planned estimates are omitted" in text  # those of the rare level
    for private in ("secret", RARE_LEVEL, "seven_have", "doses", "1,200", "=\xa04)"):
        assert private not in text + figures
    assert str(RARE_VALUE) not in text
    assert not re.search(r'aria-label="[^"]*: \d', figures)  # no point spells out its data
    assert re.search(r"site = north\s+≈ \d+0 \(", text)
    assert "Crude" not in figures  # its shares would give away the two missing outcomes


def test_the_report_is_self_contained_and_keeps_text_as_text(report):
    page, (text, _) = lxml.html.fromstring(report.read_text("utf-8")), read_report(report)
    assert TREATED in text and COLUMN in text
    assert not page.xpath("//script | //link | //@href | //b[text() = 'new']")
    assert len(page.xpath("//@src")) >= 6
    assert all(src.startswith("data:image/svg") for src in page.xpath("//@src"))
    assert "unpenalised logistic model" in text and "250" in text and "resample." not in text


@pytest.mark.parametrize("name", ["markup_study", "format_1", "demo"])
def test_no_point_of_a_figure_rests_on_few_patients(name, request):
    directory = request.getfixturevalue(name)
    masked = mask_study(Results(directory))
    study, score = masked.study, masked.score
    patients = query(
        directory,
        "from responders.cohort inner join responders.patient_scores using (patient_id, split) "
        "where method = ?",
        [study.summary.recommended_method],
    )
    test = patients[patients.split == "test"]

    def get_group(side, percent):
        ordered = test.score.sort_values(ascending=side == "bottom").to_numpy()
        edge = ordered[int(np.ceil(len(test) * percent / 100)) - 1]
        return test[test.score <= edge if side == "bottom" else test.score >= edge]

    assert score.percentiles and len(study.curves) and len(score.curves)
    for side in ("top", "bottom"):
        percents = [round(100 * point.share) for point in score.percentiles if point.side == side]
        groups = [test, *(get_group(side, percent) for percent in percents)]
        for arm, success in np.ndindex(2, 2):
            assert (
                not list_differences(
                    ((g.treated == arm) & (g.success == success)).sum() for g in groups
                )
                & SMALL
            )

    grid = query(directory, "select distinct time from responders.survival_curves").time
    curves = pd.concat([study.curves, score.curves])
    for (side, percent, arm), curve in curves.groupby(["side", "percent", "treated"]):
        rows = patients if side == "all" else get_group(side, percent)
        events = rows.time[
            (rows.treated == arm) & rows.filter(["is_event", "is_death"]).any(axis=1)
        ]
        steps = [(events <= grid[grid <= time].max()).sum() for time in curve.time]
        assert not list_differences([*steps, (events <= study.summary.horizon).sum()]) & SMALL
        at_risk = curve.at_risk.dropna()
        assert (at_risk % 10 == 0).all() and (at_risk > 10).all()
        assert curve.time.max() <= grid.max()
        assert study.summary.horizon in set(curve.time)  # so the curves show the reported gap
        assert ((curve.time % 10 == 0) | (curve.time == study.summary.horizon)).all()


def test_effects_are_withheld_when_few_in_an_arm_fail(markup_study, tmp_path):
    change = "update responders.cohort set success = (rowid >= 12)::int where treated = 1"
    text, _ = build_report(markup_study, tmp_path, change, has_figures=False)
    assert "The effects are withheld" in text
    assert "dds ratio 1" not in text and "95% CI" not in text and "Hazard ratio" not in text


@pytest.mark.parametrize("is_fitted", [True, False])
def test_a_small_arm_is_masked_with_the_other(markup_study, tmp_path, is_fitted):
    change = (
        "update responders.summary set treated_patients = 7, comparator_patients = patients - 7, "
        f"is_fitted = {is_fitted}, why_not_fitted = 'Only 7', verdict = 'Only 7'"
    )
    text, figures = build_report(markup_study, tmp_path, change)
    assert "1,196" in figures and figures.count("<svg") == 1  # the attrition alone
    for private in ("1,189", "Only 7", TREATED):
        assert private not in text + figures


def test_no_term_or_sentence_names_what_few_patients_have(markup_study, tmp_path):
    level = f"site = {RARE_LEVEL}"
    terms = [level, f"not {level} and age > 50", "seven_have", "doses", "age > 88"]
    rows = ", ".join(f"({index}, '{term}')" for index, term in enumerate(terms, 100))
    text, figures = build_report(
        markup_study,
        tmp_path,
        "alter table responders.score_terms add column if not exists patients integer",
        "insert into responders.score_terms select terms.* replace (index as position, "
        "name as term, name as label, if(index = 104, 3, null) as patients) "
        f"from responders.score_terms as terms, (values {rows}) as added(index, name) "
        "where position = 1",
        f"update responders.summary set verdict = verdict || ' Check {level}.'",
        "update responders.gates set explanation = 'Look at seven_have.'",
    )
    assert COLUMN in text and "Check [masked]." in text and "small groups: " in text
    for private in (RARE_LEVEL, "seven_have", "doses", "age > 88"):
        assert private not in text + figures


@pytest.mark.parametrize(("unmatched", "is_shown"), [(40, True), (4, False)])
def test_few_unmatched_patients_mask_the_matched(markup_study, tmp_path, unmatched, is_shown):
    size = query(markup_study, "from responders.summary").treated_patients[0] - unmatched
    text, _ = build_report(
        markup_study,
        tmp_path,
        "update responders.summary set adjustment = 'matched'",
        f"update responders.analyses set treated_patients = {size} where position = 1",
        has_figures=False,
    )
    assert (f"Matched: {size} and" in text, "Matched: masked" not in text) == (is_shown, is_shown)


def test_every_figure_of_a_rounded_row_is_marked(report):
    page = lxml.html.fromstring(report.read_text("utf-8"))
    [row] = page.xpath("//tr[td[1] = 'site = north' and count(td) = 7]")
    assert all(cell.text.startswith("≈") for cell in row[1:])


def test_no_point_of_a_curve_by_cause_rests_on_few_patients(markup_study):
    study, cohort = (
        mask_study(Results(markup_study)).study,
        query(markup_study, "from responders.cohort"),
    )
    grid = query(markup_study, "select distinct time from responders.cumulative_incidence").time
    assert study.incidence.groupby(["cause", "treated"]).size().min() > 2
    for (cause, arm), curve in study.incidence.groupby(["cause", "treated"]):
        assert set(curve.time) <= set(study.curves.time[study.curves.treated == arm])
        # The survival curve less this one is the other cause's.
        for column in ("is_event", "is_death"):
            times = cohort.time[(cohort.treated == arm) & cohort[column].fillna(False)]
            counts = [(times <= grid[grid <= time].max()).sum() for time in curve.time]
            assert not list_differences(counts) & SMALL, cause


@pytest.mark.parametrize(
    "change",
    [
        "update responders.risks set treated_events = 3 where cause = 'death'",
        # Three patients had both, which the other counts reveal.
        "update responders.risks set treated_events = treated_events + 3 where cause = 'death'",
        # Few had died by the horizon, where the risk is read, though many did later.
        "update responders.cumulative_incidence set events = least(events, 3) "
        "where cause = 'death'",
    ],
)
def test_few_deaths_withhold_mortality_and_what_would_reveal_it(markup_study, tmp_path, change):
    study = mask_study(Results(copy_results(markup_study, tmp_path, change))).study
    assert "Mortality is withheld" in study.summary.verdict
    assert study.summary.death_verdict not in study.summary.verdict
    assert [risk.cause for risk in study.risks] == ["event_or_death"] and study.incidence.empty


@pytest.mark.parametrize(
    ("known_outcomes", "failures", "is_shown"),
    [(200, 40, True), (200, 0, True), (200, 7, False), (45, 40, False), (8, 0, False)],
)
def test_risk_quarters_are_masked_by_their_counts(known_outcomes, failures, is_shown):
    """Weights and censoring make size times risk, here 60, differ from the count of failures."""
    arm = {"patients": 300, "outcome": 0.2, "known_outcomes": known_outcomes, "failures": failures}
    quarter = Row({f"{name}_{key}": arm[key] for name in ("treated", "comparator") for key in arm})
    assert bool(mask_risk_quarters(Row(outcome_kind="binary"), [quarter])) == is_shown
