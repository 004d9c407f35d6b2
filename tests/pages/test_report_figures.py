"""The report's plotted points, numbers at risk and rounded counts against the published tables."""

import re
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

from evimart import Results
from evimart.results.views.blocks import Columns, Table
from tests.pages.fixtures import build_document
from tests.support import query

INTERVAL = ["estimate", "ci_low", "ci_high"]


class Report:
    """A directory's report, as its figures' specifications and its tables."""

    def __init__(self, directory):
        self._directory, self._results = directory, Results(directory)
        self.summary = self.read_table("summary").iloc[0]
        document = build_document(directory)
        self.specs = document.build_specs()
        self.blocks = [
            inner
            for block in document.blocks
            for column in (block.columns if isinstance(block, Columns) else [[block]])
            for inner in column
        ]

    def read_table(self, table):
        if not self._results.has_table(f"responders.{table}"):
            return pd.DataFrame()
        return query(self._directory, f"from responders.{table}")

    def read_score_table(self, table):
        rows = self.read_table(table)
        return rows[rows.method == self.summary.recommended_method]

    def find_table(self, heading):
        tables = [block.rows for block in self.blocks if isinstance(block, Table) and block.rows]
        return [row for rows in tables if heading in rows[0] for row in rows]


@pytest.fixture(scope="module", params=["format_1", "markup_study", "demo"])
def report(request):
    return Report(request.getfixturevalue(request.param))


def get_data(spec, column):
    """Return the figure's one data set that has `column`."""
    [rows] = [rows for rows in spec["datasets"].values() if rows and column in rows[0]]
    return pd.DataFrame(rows)


def check_curves(spec, published, column):
    points = get_data(spec, column)
    assert points.arm.nunique() == 2
    for point in points.itertuples():
        curve = published[(published.arm == point.arm) & published[column].notna()]
        assert point.time <= curve.time.max()
        step = curve[curve.time <= point.time].sort_values("time").iloc[-1]
        for name in (column, "ci_low", "ci_high"):
            assert getattr(point, name) == pytest.approx(step[name], abs=5.01e-4, nan_ok=True)


def check_survival(report, name, spec):
    group, curves = name.removeprefix("survival "), report.read_table("survival_curves")
    curves = (
        curves[curves.method.isna()]
        if group == "All"
        else report.read_score_table("survival_curves")
    )
    check_curves(spec, curves[curves.score_group == group], "survival")


def check_incidence(report, name, spec):
    curves = report.read_table("cumulative_incidence")
    check_curves(spec, curves[curves.cause == name.removeprefix("incidence ")], "incidence")


def check_forest(report, name, spec):
    points = get_data(spec, "text")
    if name == "effects":
        rows = report.read_table("average_effects").query("population == 'all'")
        labels = rows.estimator_label
    elif name == "baseline risk":
        rows = report.read_table("risk_quarters")
        rows[INTERVAL] = rows[["gain", "gain_low", "gain_high"]]
        labels = "Quartile " + rows.quarter.astype(str)
    else:
        rows = report.read_table("estimates").query(f"measure == '{name.rpartition(' ')[2]}'")
        column = {"Subgroups": "subgroup", "Sensitivity": "analysis"}.get(name.split()[0])
        labels = rows[column or "outcome_label"]
    for point in points.itertuples():
        is_named = [
            re.search(re.escape(label).replace("_", "."), point.label, re.I) for label in labels
        ]
        matches = np.isclose(rows[INTERVAL], [point.estimate, point.ci_low, point.ci_high], 1e-12)
        assert (matches.all(axis=1) & np.array(is_named, bool)).any(), point
        printed = np.array(re.findall(r"-?[\d.]+", point.text), float)
        values = np.array([point.estimate, point.ci_low, point.ci_high])
        assert np.allclose(printed, values, 5e-3) or np.allclose(printed, 100 * values, 0, 0.0501)


def check_percentiles(report, name, spec):
    rows = report.read_score_table("percentile_effects")
    rows = rows[rows.term.isna() & (rows.side == name.split()[1])].set_index("percent")
    points = get_data(spec, "percent")
    np.testing.assert_allclose(points[INTERVAL], rows.loc[points.percent.round(), INTERVAL], 5e-3)


def check_balance(report, name, spec):
    """A flag's difference before weighting is that of Table 1's rounded counts."""
    rows = report.read_table("balance").set_index("label")
    table = {row["Covariate"]: row for row in report.find_table("SMD")}
    for point in get_data(spec, "stage").to_dict("records"):
        row, is_before = rows.loc[point["label"]], point["stage"].startswith("Before")
        expected = row.difference_before if is_before else row.difference_after
        if row.is_flag and is_before:
            expected = float(table[point["label"]]["SMD"].removeprefix("≈ "))
        assert point["size"] == pytest.approx(abs(expected), abs=5.01e-3)


def check_propensity(report, name, spec):
    bins = report.read_table("histograms").query("quantity == 'propensity'")
    for bar in get_data(spec, "height").itertuples():
        middles = (bins.bin_low + bins.bin_high) / 2
        merged = bins[(bins.arm == bar.arm) & middles.between(bar.bin_low, bar.bin_high)]
        assert abs(bar.height) == pytest.approx(merged.share.mean())


def check_design(report, name, spec):
    windows, bars = (
        report.read_table("design_windows").sort_values("position"),
        get_data(spec, "start"),
    )
    for edge in ("start", "end"):
        days = windows[f"{edge}_day"].to_numpy(float, na_value=np.nan)
        # A bar is drawn a little wider, so that a window of one day shows.
        assert np.nanmax(np.abs(bars[edge] - days)) < 0.003 * np.ptp([*bars.start, *bars.end])
        assert all(f"day {d:,.0f}" in s for d, s in zip(days, bars.label, strict=True) if d == d)


def check_attrition(report, name, spec):
    counts = report.read_table("attrition").sort_values("step").patients.to_numpy()
    boxes = (
        get_data(spec, "text")
        .text.str.extract(r"^(Excluded)?(?s:.*)n\s=\s([\d,]+)")
        .dropna(subset=1)
    )
    drawn, is_excluded = boxes[1].str.replace(",", "").astype(int), boxes[0].notna()
    remaining = drawn[~is_excluded].to_numpy()
    assert set(remaining) <= set(counts) and remaining[-1] == counts[-1]
    assert list(drawn[is_excluded]) == [step for step in -np.diff(remaining) if step]


def check_funnel(report, name, spec):
    null = report.read_table("analyses").sort_values("position").iloc[0]
    rows = report.read_table("estimates").query(f"measure == '{null.null_measure}'")
    for point in get_data(spec, "estimate").itertuples():
        assert ((rows.estimate == point.estimate) & (rows.std_error == point.std_error)).any()
    band = get_data(spec, "low")
    margins = 1.96 * np.sqrt(band.std_error**2 + null.null_sd**2)
    assert np.allclose(np.log([band.low, band.high]) - null.null_mean, [-margins, margins])


CHECKS = {
    "attrition": check_attrition,
    "balance": check_balance,
    "calibration": check_funnel,
    "design": check_design,
    "incidence": check_incidence,
    "percentiles": check_percentiles,
    "propensity": check_propensity,
    "survival": check_survival,
}


def test_every_plotted_point_is_published(report):
    kinds = {name: name.split()[0] for name in report.specs}
    assert {"survival", "effects", "balance", "percentiles"} <= set(kinds.values())
    assert ("incidence" in kinds.values()) == bool(report.summary.get("has_deaths"))
    for name, spec in report.specs.items():
        CHECKS.get(kinds[name], check_forest)(report, name, spec)


def test_numbers_at_risk_are_the_cohorts_rounded_to_ten(report):
    cohort, scores = report.read_table("cohort"), report.read_score_table("patient_scores")
    test = cohort.merge(scores[["patient_id", "score"]]).query("split == 'test'")
    groups = {"All": cohort} | {
        g.score_group: test[
            test.score <= g.cutoff if g.side == "bottom" else test.score >= g.cutoff
        ]
        for g in report.read_score_table("score_groups").query("side != 'all'").itertuples()
    }
    pairs = [
        (groups[figure.name.removeprefix("survival ")], table)
        for figure, table in pairwise(report.blocks)
        if getattr(figure, "name", "").startswith("survival ")
    ]
    assert len(pairs) > 1
    for patients, table in pairs:
        for row in table.rows:
            (_, arm), *cells = row.items()
            times = patients.time[patients.treated == (arm == report.summary.treated_label)]
            for time, text in cells:
                count = (times >= float(time.replace(",", ""))).sum()
                assert text == (f"{(count + 5) // 10 * 10:,}" if count >= 15 else "\N{EN DASH}")


def test_rounded_figures_follow_from_the_published_counts(report):
    summary, balance = report.summary, report.read_table("balance").set_index("label")
    rows = [row for row in report.find_table("SMD") if row["SMD"].startswith("≈")]
    assert rows
    for row in rows:
        published = balance.loc[row["Covariate"].removesuffix(" (missing values imputed)")]
        shares = []
        for arm in ("treated", "comparator"):
            label, size = summary[f"{arm}_label"], summary[f"{arm}_patients"]
            crude, weighted = (
                min((round(published[f"{arm}_{column}"] * size, 3) + 5) // 10 * 10, size)
                for column in ("mean", "weighted_mean")
            )
            assert row[label] == f"≈ {crude:,.0f} ({crude / size:.1%})"
            assert row[f"{label}, weighted"] == f"≈ {weighted / size:.1%}"
            shares.append(crude / size)
        deviation = np.sqrt(np.mean([share * (1 - share) for share in shares])) or 1
        expected = {"SMD": (shares[0] - shares[1]) / deviation}
        for heading, value in (expected | {"SMD, weighted": published.difference_after}).items():
            assert float(row[heading].removeprefix("≈ ")) == pytest.approx(value, abs=5.01e-3)


def test_events_are_the_published_ones_or_marked_as_rounded(report):
    arms = {report.summary[f"{arm}_label"]: arm for arm in ("treated", "comparator")}
    label = None
    for row in report.find_table("Events"):
        label, is_rate = row["Outcome"] or label, "Rate per 100 person-years" in row
        rows = report.read_table("risks").rename(columns={"label": "outcome_label"})
        if is_rate:
            rows = report.read_table("estimates").query("measure == 'rate_difference'")
        rows = rows[rows.outcome_label.str.lower() == label.lower()]
        published, arm = rows.iloc[0], arms[row["Arm"]]
        count = published[f"{arm}_events"]
        assert row["Events"] in (f"{count:,.0f}", f"≈ {max((count + 5) // 10 * 10, 20):,.0f}")
        if is_rate:
            rate = float(row["Rate per 100 person-years"].removeprefix("≈ ").replace(",", ""))
            tolerance = 0.05 if row["Events"].startswith("≈") else 0.005
            assert rate == pytest.approx(100 * published[f"{arm}_rate"], tolerance)
