"""Every metric type of `kind: units`, against tea-tasting and pandas."""

import datetime as dt
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import tea_tasting as tt
from numpy.testing import assert_allclose
from support.project import raw

ODD = 'it\'s {{ 1 }} ${x} \\ "select" %s'
METRICS = {
    "bought": {"type": "conversion", "column": "bought"},
    "revenue": {"type": "mean", "column": "revenue"},
    "lift": {"type": "mean", "column": "revenue", "scale": "relative", "better": "lower"},
    "basket": {"type": "ratio", "column": "revenue", "per": "orders"},
    "cuped": {"type": "mean", "column": "revenue", "covariate": "before"},
    "bought_cuped": {"type": "conversion", "column": "bought", "covariate": "before"},
    "basket_cuped": {
        "type": "ratio",
        "column": "revenue",
        "per": "orders",
        "covariate": "before",
        "covariate_per": "orders_before",
    },
    "capped": {"type": "mean", "column": "revenue", "cap": 0.9, "covariate": "before"},
    "dropped": {"type": "mean", "column": "score", "missing": "drop"},
    "zeroed": {"type": "mean", "column": "score", "missing": "zero"},
    "huge": {"type": "mean", "column": "huge"},
    ODD: {"type": "mean", "column": "order"},
    # Each of these would have the same name in SQL as another.
    "Revenue!": {"type": "mean", "column": "orders"},
    "7 " + "long " * 20: {"type": "mean", "column": "orders"},
    "7 " + "long " * 21: {"type": "mean", "column": "orders_before"},
}
REFERENCES = {
    "revenue": tt.Mean("revenue"),
    "basket": tt.RatioOfMeans("revenue", "orders"),
    "cuped": tt.Mean("revenue", "before"),
    "bought_cuped": tt.Mean("bought", "before"),
    "basket_cuped": tt.RatioOfMeans("revenue", "orders", "before", "orders_before"),
    "capped": tt.Mean("capped", "before"),
    "zeroed": tt.Mean("zeroed"),
}


@pytest.fixture(scope="module")
def units():
    random, size = np.random.default_rng(1), 9000
    arm = random.choice(["control", "b", "c"], size)
    appetite = random.gamma(2, 1, size)
    orders, orders_before = (random.poisson(appetite * np.where(arm == "b", 0.6, 0.5)), random.poisson(appetite))
    return pd.DataFrame(
        {
            "id": np.arange(size),
            "arm": arm,
            "household": [f"{name}{number}" for name, number in zip(arm, random.integers(0, 900, size), strict=True)],
            "platform": random.choice(["iOS", "Web", ODD], size),
            "country": random.choice(list("abcdefg"), size, p=[0.3, 0.25, 0.2, 0.1, 0.05, 0.05, 0.05]),
            "bought": orders > 0,
            "orders": orders,
            "order": orders,
            "revenue": orders * random.lognormal(3, 0.5, size),
            "orders_before": orders_before,
            "before": orders_before * random.lognormal(3, 0.5, size),
            "score": np.where(random.random(size) < 0.1, np.nan, random.normal(5, 1, size)),
            "huge": 1e9 + random.normal(0, 1, size),
        }
    )


@pytest.fixture(scope="module")
def built(engine, new_project, units):
    twice = {"arm": ["control", "v"] * 2, "y": [0, 1, 1, 0]}
    typed = pa.table(
        twice
        | {
            "flag": [True, True, False, None],
            "whole": [7, 7, 3_000_000_000, None],
            "fraction": [1.0, 0.1, 1e15, -2.5],
            "money": [Decimal("10.00"), Decimal("0.50"), Decimal("0.00"), None],
            "day": [dt.date(2026, 1, 31)] * 4,
            "naive": [dt.datetime(2026, 1, 31, 23, 30)] * 4,
            "zoned": [dt.datetime(2026, 1, 31, 23, 30, tzinfo=dt.UTC)] * 4,
            "padded": [" a ", "a\u00a0\t", "", None],
            "one": ["x / y", "x", "x", "x"],
            "two": ["z", "y / z", "w", "w"],
        }
    )
    common = {"kind": "units", "table": raw("units"), "unit": "id", "arm": "arm"}
    dimensions = ["platform", {"name": "country", "top": 3}, {"name": "both", "cross": ["platform", "country"]}]
    inputs = {
        "plain": common | {"dimensions": dimensions, "metrics": METRICS},
        "clustered": common | {"cluster": "household", "dimensions": dimensions, "metrics": METRICS},
        ODD: common | {"where": "country = 'a' -- a comment", "metrics": {"bought": METRICS["bought"]}},
        "typed": {
            "kind": "units",
            "table": raw("typed"),
            "arm": "arm",
            "dimensions": [*typed.column_names[2:10], {"name": "pair", "cross": ["one", "two"]}],
            "metrics": {"y": {"type": "conversion", "column": "y"}},
        },
    }
    # The missing scores arrive as NaN, not null.
    table = pa.table({name: pa.array(units[name].to_numpy()) for name in units})
    project = new_project(engine).load(units=table, typed=typed)
    project.write("models/shrinkage__rows.sql", "select units.* from {{ ab_shrinkage.unit_rows('audited') }} as units")
    audited = {"capped": METRICS["capped"], "dropped": METRICS["dropped"], "country": METRICS["bought"]}
    return project.build(inputs | {"audited": inputs["clustered"] | {"metrics": audited}})


@pytest.fixture(scope="module")
def prepared(units):
    cap = units.revenue[units.revenue != 0].quantile(0.9)
    country = units.country.where(units.country.isin(["a", "b", "c"]), "(other)")
    return units.assign(
        bought=units.bought * 1.0,
        capped=units.revenue.clip(upper=cap),
        zeroed=units.score.fillna(0),
        country=country,
        both=units.platform + " / " + country,
        one=1,
    )


def members(prepared, row):
    rows = prepared[prepared.arm.isin(["control", row.arm])]
    return rows if pd.isna(row.dimension) else rows[rows[row.dimension] == row.segment]


def analysed(metric, rows, arm):
    result = metric.analyze(rows, "control", arm, variant="arm")
    return [result.control, result.treatment, result.effect_size / result.statistic, result.pvalue]


@pytest.mark.parametrize("metric", REFERENCES)
def test_agrees_with_tea_tasting(built, prepared, metric):
    rows = built.table("raw_effects", experiment_id="plain", metric=metric)
    assert len(rows) == 2 * (1 + 3 + 4 + 12)
    expected = np.array([analysed(REFERENCES[metric], members(prepared, row), row.arm) for row in rows.itertuples()])
    assert_allclose(rows[["control_mean", "variant_mean", "raw_se"]], expected[:, :3], rtol=1e-9)
    assert_allclose(rows.p_value, expected[:, 3], rtol=1e-5)


@pytest.mark.parametrize(
    ("metric", "columns"),
    [
        ("bought", ["bought", "one"]),
        ("basket", ["revenue", "orders"]),
        ("capped", ["capped", "one", "before", "one_too"]),
        ("basket_cuped", ["revenue", "orders", "before", "orders_before"]),
    ],
)
def test_a_cluster_is_a_ratio_of_sums(built, prepared, metric, columns):
    for row in built.table("raw_effects", experiment_id="clustered", metric=metric, arm="b").itertuples():
        rows = members(prepared.assign(one_too=1), row)
        sums = rows.groupby(["arm", "household"], as_index=False)[columns].sum()
        expected = analysed(tt.RatioOfMeans(*columns), sums, "b")
        assert_allclose([row.control_mean, row.variant_mean, row.raw_se], expected[:3], rtol=1e-9)
        assert row.control_units + row.variant_units == len(rows)


def test_a_relative_effect_is_a_log_ratio_shown_as_a_lift(built, units):
    row = built.row("raw_effects", experiment_id="plain", metric="lift", arm="b", dimension=None)
    arms = units.groupby("arm").revenue.agg(["mean", "sem"]).loc[["control", "b"]]
    ratio, se = arms["mean"].b / arms["mean"].control, np.hypot(*(arms["sem"] / arms["mean"]))
    assert_allclose([row.raw_effect, row.raw_se], [ratio - 1, se], rtol=1e-9)
    assert_allclose([row.raw_low, row.raw_high], ratio * np.exp(np.array([-1, 1]) * 1.96 * se) - 1, atol=1e-4)
    segments = built.table("segments", experiment_id="plain", metric="lift", arm="b", dimension="platform")
    assert set(segments.verdict) <= {"worse", "unclear"}
    assert segments.raw_rank[segments.raw_effect.idxmin()] == 1


def test_a_huge_mean_loses_no_accuracy(built, units):
    small = units.assign(small=units.huge - 1e9, one=1)
    sums = small.groupby(["arm", "household"], as_index=False)[["small", "one"]].sum()
    for experiment, rows in (("plain", small), ("clustered", sums)):
        control, variant, se, _ = analysed(tt.RatioOfMeans("small", "one"), rows, "b")
        row = built.row("raw_effects", experiment_id=experiment, metric="huge", arm="b", dimension=None)
        assert row.raw_effect == pytest.approx(variant - control, abs=1e-6)
        assert row.raw_se == pytest.approx(se, rel=1e-6)


def test_dropped_nulls_are_counted(built, units):
    row = built.row("raw_effects", experiment_id="plain", metric="dropped", arm="b", dimension=None)
    assert row.variant_mean == pytest.approx(units.score[units.arm == "b"].mean())
    assert (
        built.row("checks", check_name="dropped_nulls", experiment_id="plain").affected_rows == units.score.isna().sum()
    )


def test_odd_names_stay_text(built, units):
    assert built.row("experiments", experiment_id=ODD, arm="b").variant_units == len(
        units.query("arm == 'b' and country == 'a'")
    )
    assert len(built.table("segments", experiment_id="plain", metric=ODD, segment=ODD)) == 2


def test_labels_are_the_same_text_on_every_engine(built):
    segments = built.table("segments", experiment_id="typed").groupby("dimension").segment.agg(set).to_dict()
    assert segments == {
        "flag": {"true", "false", "(missing)"},
        "whole": {"7", "3000000000", "(missing)"},
        "fraction": {"1", "0.1", "1000000000000000", "-2.5"},
        "money": {"10", "0.5", "0", "(missing)"},
        "day": {"2026-01-31"},
        "naive": {"2026-01-31 23:30:00"},
        "zoned": {"2026-01-31 23:30:00"},
        "padded": {"a", "(missing)"},
        "pair": {"[x / y] / [z]", "[x] / [y / z]", "x / w"},
    }


def test_crossed_cells_are_pulled_toward_an_additive_fit(built):
    cells = built.table("segments", experiment_id="plain", metric="revenue", arm="b", dimension="both")
    grid = cells.target_effect.to_numpy().reshape(3, 4)
    assert np.ptp(grid) > 0
    assert_allclose(grid - grid[:1] - grid[:, :1] + grid[0, 0], 0, atol=1e-9)


def test_names_that_are_alike_in_sql_keep_their_own_numbers(built, units):
    for name in [name for name in METRICS if name.startswith(("Revenue", "7 "))]:
        row = built.row("experiments", experiment_id="clustered", metric=name.strip(), arm="b")
        assert row.variant_mean == pytest.approx(units[METRICS[name]["column"]][units.arm == "b"].mean())


def test_unit_rows_have_the_segments_and_capped_values_that_were_totalled(built, prepared):
    rows = built.table("rows").sort_values("unit_id")
    assert rows.exclusion.isna().all()
    assert rows[["cluster_id", "arm", "platform", "country", "both"]].values.tolist() == (
        prepared[["household", "arm", "platform", "country", "both"]].values.tolist()
    )
    assert_allclose(
        rows[["capped", "capped__covariate", "dropped", "country__metric"]],
        prepared[["capped", "before", "score", "bought"]],
    )
