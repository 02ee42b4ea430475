"""A messy generated log, against pandas."""

import numpy as np
import pandas as pd
import pytest
import tea_tasting as tt
from numpy.testing import assert_allclose
from support.project import raw

START, AS_OF, DAY = pd.Timestamp("2026-03-01"), pd.Timestamp("2026-03-31"), pd.Timedelta(days=1)
ORDERS = {"table": raw("orders"), "at": "ordered_at"}
METRICS = {
    "bought": ORDERS | {"type": "conversion", "window_days": 7},
    "retained": ORDERS | {"type": "conversion", "delay_days": 7, "window_days": 7, "where": "not is_test"},
    "orders": ORDERS | {"type": "mean"},
    "sales": ORDERS | {"type": "mean", "unit": "seller"},
    "revenue": ORDERS | {"type": "mean", "column": "amount", "window_days": 7},
    "basket": ORDERS | {"type": "ratio", "column": "amount"},
    "cuped": ORDERS | {"type": "mean", "column": "amount", "covariate_days": 5},
    "tips": ORDERS | {"type": "mean", "column": "tip", "missing": "drop"},
    "soon": ORDERS | {"type": "mean", "delay_days": 0.5, "window_days": 1.50001},
}


def times(random, size, first, last):
    # Whole days, so that many events fall exactly on the edge of a window.
    return START + pd.to_timedelta(random.integers(first, last, size), unit="D") + pd.Timedelta(0, "us")


@pytest.fixture(scope="module")
def tables():
    random, users = np.random.default_rng(2), 2000
    user = random.integers(0, users, 7000)
    experiment = random.integers(0, 2, user.size)
    arm = (user // (experiment + 1) + (random.random(user.size) < 0.02)) % 2
    log = pd.DataFrame(
        {
            "test": np.array(["one", "two"])[experiment],
            "user_id": pd.array(user, "Int64"),
            "arm": np.where(arm, "variant", random.choice(["control", " Control"], user.size)),
            "platform": random.choice(["android", "iOS", "Web", None], user.size),
            "seen_at": times(random, user.size, 0, 33),
        }
    )
    log.loc[log.index[:25], "user_id"] = None
    starts = times(random, 5000, -10, 30)
    history = pd.DataFrame(
        {
            "user_id": random.integers(0, users, 5000).astype(str),
            "tier": random.choice(["free", "Paid", "team"], 5000),
            "dbt_valid_from": starts,
            "dbt_valid_to": pd.Series(starts + DAY * random.integers(-2, 20, 5000)).mask(random.random(5000) < 0.4),
        }
    )
    orders = pd.DataFrame(
        {
            "user_id": random.integers(0, users + 50, 9000),
            "seller": random.integers(0, users, 9000),
            "ordered_at": times(random, 9000, -10, 40).tz_localize("UTC"),
            "amount": random.lognormal(3, 1, 9000),
            "tip": np.where(random.random(9000) < 0.02, np.nan, 1.0),
            "is_test": random.random(9000) < 0.2,
        }
    )
    orders.loc[orders.index[:12], "ordered_at"] = None
    return {"log": log, "history": history, "orders": orders}


@pytest.fixture(scope="module")
def built(engine, new_project, tables):
    log = {
        "kind": "exposures",
        "table": raw("log"),
        "unit": "user_id",
        "arm": "arm",
        "experiment": "test",
        "at": "seen_at",
    }
    dimensions = ["platform", {"name": "tier", "history": raw("history")}]
    project = new_project(engine).load(**tables)
    project.write("models/shrinkage__rows.sql", "select * from {{ ab_shrinkage.unit_rows('log') }}")
    project.configure(
        {"log": log | {"as_of": "2026-03-31T02:00:00+02:00", "dimensions": dimensions, "metrics": METRICS}}
    )
    return project.dbt("build", TZ="America/Lima")


@pytest.fixture(scope="module")
def entered(tables):
    log = tables["log"].dropna(subset="user_id").assign(arm=lambda rows: rows.arm.str.strip())
    log = log[log.seen_at <= AS_OF]
    log["arms"] = log.arm.str.lower().groupby([log.test, log.user_id]).transform("nunique")
    first = log.sort_values(["seen_at", "arm", "platform"]).drop_duplicates(["test", "user_id"])
    rows = first.merge(tables["history"].astype({"user_id": int}))
    rows = rows[(rows.dbt_valid_from <= rows.seen_at) & ~(rows.dbt_valid_to <= rows.seen_at)]
    latest = rows.sort_values(["dbt_valid_from", "tier"], ascending=[False, True]).drop_duplicates(["test", "user_id"])
    first = first.merge(latest[["test", "user_id", "tier"]], how="left")
    return first.fillna({"platform": "(missing)", "tier": "(missing)"}).assign(arm=first.arm.str.lower())


@pytest.fixture(scope="module")
def measured(entered, tables):
    units = entered[entered.arms == 1].reset_index(drop=True)
    orders = tables["orders"].assign(ordered_at=lambda rows: rows.ordered_at.dt.tz_localize(None), one=1)

    def total(column, start, end=None, key="user_id", rows=orders):
        joined = units.reset_index().merge(rows, left_on="user_id", right_on=key)
        stop = AS_OF if end is None else joined.seen_at + end * DAY
        inside = joined[(joined.ordered_at >= joined.seen_at + start * DAY) & (joined.ordered_at < stop)]
        sums = inside.groupby("index")[column].sum(skipna=False).reindex(units.index, fill_value=0)
        return sums if end is None else sums.where(units.seen_at + end * DAY <= AS_OF)

    return units.assign(
        bought=np.sign(total("one", 0, 7)),
        retained=np.sign(total("one", 7, 14, rows=orders[~orders.is_test])),
        orders=total("one", 0),
        sales=total("one", 0, key="seller", rows=orders.drop(columns="user_id")),
        revenue=total("amount", 0, 7),
        tips=total("tip", 0),
        soon=total("one", 0.5, 2.00001),
        spent=total("amount", 0),
        before=total("amount", -5, 0),
    )


@pytest.mark.parametrize("dimension", ["platform", "tier"])
@pytest.mark.parametrize("metric", ["bought", "retained", "orders", "sales", "revenue", "tips", "soon"])
def test_counts_and_means(built, measured, metric, dimension):
    expected = measured.groupby(["test", dimension, "arm"])[metric].agg(["count", "mean"]).unstack()
    rows = built.table("segments", metric=metric, dimension=dimension)
    assert_allclose(rows[["control_units", "variant_units", "control_mean", "variant_mean"]], expected, rtol=1e-10)


@pytest.mark.parametrize(
    ("metric", "reference"), [("basket", tt.RatioOfMeans("spent", "orders")), ("cuped", tt.Mean("spent", "before"))]
)
def test_ratios_and_covariates(built, measured, metric, reference):
    expected = reference.analyze(measured[measured.test == "one"], "control", "variant", variant="arm")
    row = built.row("experiments", experiment_id="one", metric=metric)
    assert_allclose(
        [row.raw_effect, row.raw_effect / row.raw_se], [expected.effect_size, expected.statistic], rtol=1e-9
    )


def test_every_unit_is_analysed_or_counted(built, tables, entered):
    log, found = tables["log"].query("test == 'one'"), built.table("checks", experiment_id="one")
    left_out = found[
        found.check_name.isin(["null_ids", "several_arms", "not_yet_exposed", "open_windows", "dropped_nulls"])
    ]
    for row in built.table("experiments", experiment_id="one").itertuples():
        counted = left_out.affected_rows[left_out.metric.isna() | (left_out.metric == row.metric)].sum()
        assert row.control_units + row.variant_units + counted == log.user_id.nunique() + log.user_id.isna().sum()
    crossed = found[found.check_name == "several_arms"].iloc[0]
    assert (crossed.affected_rows, crossed.severity) == (len(entered.query("test == 'one' and arms > 1")), "warn")


def test_units_with_undated_events_are_counted(built, tables, measured):
    undated = tables["orders"].user_id[tables["orders"].ordered_at.isna()]
    found = built.row("checks", check_name="undated_events", experiment_id="one", metric="orders")
    assert (found.severity, found.affected_rows) == (
        "warn",
        measured.query("test == 'one'").user_id.isin(undated).sum(),
    )
    assert found.affected_rows > 0


def test_unit_rows_show_what_was_counted_for_each_unit(built, measured):
    rows = built.table("rows", exclusion=None).sort_values(["experiment_id", "unit_id"], ignore_index=True)
    expected = measured.sort_values(["test", "user_id"], ignore_index=True)
    assert rows[["experiment_id", "unit_id", "platform", "tier"]].values.tolist() == (
        expected[["test", "user_id", "platform", "tier"]].values.tolist()
    )
    assert list(rows.arm.str.lower()) == list(expected.arm)
    assert list(rows.exposed_at) == list(expected.seen_at)
    plain = {name: name for name in ("bought", "retained", "orders", "sales", "revenue", "tips")}
    for ours, theirs in (plain | {"basket": "spent", "basket__per": "orders", "cuped__covariate": "before"}).items():
        assert_allclose(rows[ours], expected[theirs], rtol=1e-12)


def test_unit_rows_give_the_reasons_that_the_findings_count(built):
    rows, found = built.table("rows", experiment_id="one"), built.table("checks", experiment_id="one")
    for metric, reason in {"revenue": "open_windows", "tips": "dropped_nulls"}.items():
        reasons = found[found.check_name.isin(["null_ids", "not_yet_exposed", "several_arms", reason])]
        reasons = reasons[reasons.metric.isna() | (reasons.metric == metric)]
        assert len(reasons) == 4
        assert rows[f"{metric}__exclusion"].value_counts().to_dict() == dict(
            reasons[["check_name", "affected_rows"]].values
        )
        assert rows[metric].isna().equals(rows[f"{metric}__exclusion"].notna())


def test_the_log_gives_the_tests_length(built):
    rows = built.table("segments", experiment_id="one", metric="orders")
    assert_allclose(rows.days_needed, np.ceil(2 * rows.units_needed * 30 / (rows.control_units + rows.variant_units)))


def test_the_scan_reads_an_event_table_once_and_uses_the_users_words(built):
    compiled = next(built.path.glob("target/compiled/**/stg_shrinkage__totals.sql")).read_text()
    assert compiled.replace('"', "").count(f"{built.schema}.orders") == 1
    for words in ("revenue__value", "tier__raw", "exposed_at + interval '14 days'"):
        assert words in compiled
