"""Small logs whose answers can be counted by hand: ids, dates, and plans that go wrong. All are in one build."""

import datetime as dt
import uuid

import numpy as np
import pandas as pd
import pytest
from support.project import raw

SEEN, DAY = pd.Timestamp("2026-03-02 10:00"), pd.Timedelta(days=1)
UUIDS = [str(uuid.UUID(int=0xABC << 116 | number)) for number in range(200)]
# How the log and the events write the ids of 200 units.
SPELLINGS = {
    "spaces": ([f"u{number}\t" for number in range(200)], [f"\u00a0u{number} " for number in range(200)]),
    "uuid": ([text.upper() for text in UUIDS], UUIDS),
    "braces": ([f"{{{text.upper()}}}" for text in UUIDS], [text.replace("-", "") for text in UUIDS]),
    "zeros": ([f"{number:05}" for number in range(200)], [str(number) for number in range(200)]),
    "decimals": ([str(number) for number in range(200)], [f"{number}.0" for number in range(200)]),
    "thousands": ([f"{number}000" for number in range(1, 201)], [f"{number},000" for number in range(1, 201)]),
    "exponents": ([f"{number}00000" for number in range(1, 201)], [f"{number * 1e5:.2e}" for number in range(1, 201)]),
    "java": (
        [str(1001 + 10 * number) for number in range(200)],
        [f"{1.001 + number / 100:.3f}E3" for number in range(200)],
    ),
    "inner spaces": ([f"GB {number}" for number in range(200)], [f"GB{number}" for number in range(200)]),
    # These are different people.
    "twins": ([f"{'0' * (number // 100)}{1 + number % 100}" for number in range(200)],) * 2,
    "case": ([f"{'aA'[number // 100]}{number % 100}" for number in range(200)],) * 2,
    "dotted": ([f"17.{1 + number % 100}{'0' * (number // 100)}" for number in range(200)][:9] + UUIDS[9:],) * 2,
}
_LONG = [str(123456789012 + number) for number in range(200)]
LOST = {
    "strangers": (UUIDS, ["x"] * 200),
    "rounded events": (_LONG, ["1.23457E+11"] * 10 + _LONG[10:]),
    "rounded log": (["1.2345678901234568e+18", *UUIDS[1:]], UUIDS),
}
ARMS = ["control", "variant"] * 100
# 20 of the control's 100 buy, and 40 of the variant's.
BUYERS = [*range(40), *range(41, 80, 2)]


def log_of(test, ids, **columns):
    return pd.DataFrame({"test": test, "id": ids, "arm": ARMS, "seen_at": SEEN} | columns)


def exposures(name, **keys):
    log = {"kind": "exposures", "table": raw(name), "experiment": "test", "unit": "id", "arm": "arm", "at": "seen_at"}
    return log | {"as_of": "2026-06-01"} | keys


def conversion(table, **keys):
    return {"type": "conversion", "table": raw(table), "at": "bought_at", "window_days": 7} | keys


def spelling_tables():
    """Each test has a week of its own, since some of them share ids."""
    logs, events = [], []
    for week, (name, (logged, bought)) in enumerate((SPELLINGS | LOST).items()):
        logs.append(log_of(name, logged, seen_at=SEEN + 9 * week * DAY))
        events.append(pd.DataFrame({"id": [bought[at] for at in BUYERS], "bought_at": SEEN + (9 * week + 1) * DAY}))
        # Each unit comes back, and is logged as the events spell it.
        if name in ("spaces", "uuid", "decimals", "thousands", "exponents"):
            logs.append(log_of(name, bought, seen_at=SEEN + (9 * week + 2) * DAY))
    return {"spelt": pd.concat(logs), "spelt_events": pd.concat(events)}


def dated_tables():
    """The variant spends 10 on the day of exposure. Everyone spends 1 on days -15, -14, 6 and 7, and some on day -1."""
    ids = np.arange(200)
    spent = [(ids, day, 1.0) for day in (-15, -14, 6, 7)] + [(ids[1::2], 0, 10.0), (ids, -1, ids // 2 % 5.0)]
    events = pd.concat(
        pd.DataFrame({"id": who * 1.0, "midnight": SEEN.normalize() + day * DAY, "amount": amount})
        for who, day, amount in spent
    )
    changed_on = [dt.date(2026, 3, 1 + number % 4 // 2) for number in ids]
    history = pd.concat(
        [
            pd.DataFrame(
                {"id": ids, "tier": "free", "dbt_valid_from": dt.date(2026, 1, 1), "dbt_valid_to": changed_on}
            ),
            pd.DataFrame(
                {"id": ids, "tier": "paid", "dbt_valid_from": changed_on, "dbt_valid_to": dt.date(9999, 12, 31)}
            ),
        ]
    )
    events = events.assign(day=events.midnight.dt.date)
    return {"dated": log_of("dated", ids), "dated_events": events, "history": history}


def step(control, variant, start, end=None):
    return [("control", control, start, end), ("variant", variant, start, end)]


PLANS = {
    "ends before its rollout": [*step(1, 1, "2026-03-01", "2026-03-16"), ("variant", 1, "2026-03-30", None)],
    "last days as ends": step(1, 1, "2026-03-01", "2026-03-08") + step(1, 1, "2026-03-09", "2026-03-16"),
    "steps added": step(1, 1, None) + step(1, 1, "2026-03-09", "2026-03-20"),
    "paused": step(1, 1, "2026-03-01", "2026-03-08") + step(1, 1, "2026-03-16", "2026-03-30"),
    "held back": step(1, 1, "2026-03-01") + step(0, 1, "2026-03-16") + step(1, 9, "2026-03-23"),
    "two ends": [("control", 1, "2026-03-01", "2026-03-30"), ("variant", 1, "2026-03-01", "2026-03-16")],
    "late start": [*step(1, 1, None), ("third", 1, "2026-03-02", None)],
    "repeated row": step(1, 1, "2026-03-01", "2026-03-16") + step(1, 1, "2026-03-01", "2026-03-30"),
    "forgotten arm": step(1, 1, None),
}


def identity_tables():
    """The control's accounts are 1, 2, ... and the variant's 01, 02, ... Each unit also has a later, second account."""
    ids = np.arange(200)
    first = [f"{'0' * (number % 2)}{1 + number // 2}" for number in ids]
    second = [f"x{number}" for number in ids]
    accounts = pd.DataFrame({"id": [*ids, *ids], "account": first + second, "country": ["US"] * 200 + ["DE"] * 200})
    return {"accounts": accounts, "payments": pd.DataFrame({"account": first[::2], "bought_at": SEEN + DAY})}


def lifecycle_tables():
    ids, later = np.arange(200), SEEN + 20 * DAY
    returning = log_of("", ids, arm="variant", seen_at=later)
    logs = [
        *(log_of(test, ids) for test in ("two inputs", "last step", "unread", "wrong year", "typos", "households")),
        *(returning.assign(test=test) for test in ("last step", "no plan")),
        log_of("no plan", ids),
        *(log_of(test, ids) for test in PLANS),
        log_of("late start", ids + 200, arm="third"),
        log_of("forgotten arm", ids + 200, arm="third"),
        *(log_of("midday", ids + 200 * day, seen_at=SEEN + day * DAY) for day in range(4)),
        *(log_of("midday", ids + 2000 + 200 * day, arm="variant", seen_at=SEEN + day * DAY) for day in (4, 5, 6)),
        log_of("midday", ids + 4000, seen_at=SEEN + 4 * DAY),
        log_of("midday", ids + 5000, seen_at=SEEN + 4 * DAY),
        log_of("recent", ids, seen_at=pd.Timestamp("2026-05-28")),
        # Others of the same households come after the rollout, or see only a placeholder.
        returning.assign(test="households", id=ids + 200),
        log_of("households", ids + 400, arm="false").head(20),
        *(log_of("outage", ids + 200 * day, seen_at=SEEN + day * DAY) for day in range(5)),
        log_of("outage", ids + 1000, arm="control", seen_at=SEEN + 2 * DAY),
    ]
    log = pd.concat(logs).assign(household=lambda rows: rows.id % 200)
    plan = pd.DataFrame(
        [
            *(("last step", arm, 1, "2026-03-01", None, None, None) for arm in ("control", "variant")),
            ("last step", "control", 0, "2026.03.16", None, None, None),
            *(("households", arm, 1, None, "2026-03-16", None, None) for arm in ("control", "variant")),
            *(("unread", arm, 1, "02/03/2026", "2026-02-30", None, None) for arm in ("control", "variant")),
            *(("wrong year", arm, 1, "2025-03-01", "2025-03-16", None, None) for arm in ("control", "variant")),
            *((test, *row, None, None) for test, rows in PLANS.items() for row in rows),
            ("typos", "control", 1, None, None, "bougth, bought", None),
            ("typos", "variant", 1, None, None, None, "Open_Ended; no_such_check"),
        ],
        columns=["experiment_id", "arm", "share", "started_at", "ended_at", "metrics", "accept"],
    )
    return {"log": log, "orders": pd.DataFrame({"id": BUYERS, "bought_at": SEEN + DAY}), "plan": plan}


@pytest.fixture(scope="module")
def built(engine, new_project):
    spend = {"type": "mean", "table": raw("dated_events"), "column": "amount", "window_days": 7}
    dated = {
        "spend": spend | {"at": "day"},
        "cuped": spend | {"at": "day", "covariate_days": 14},
        "leaky": spend | {"at": "midnight", "covariate_days": 14},
    }
    lost_half = "test = 'two inputs' and (arm = 'control' or id < 50)"
    inputs = {
        "spelt": exposures("spelt", as_of="2026-12-01", metrics={"bought": conversion("spelt_events")}),
        "dated": exposures("dated", metrics=dated, dimensions=[{"name": "tier", "history": raw("history")}]),
        "linked": exposures(
            "dated",
            experiment=None,
            identity={"table": raw("accounts"), "other": "account"},
            dimensions=[{"name": "country", "table": raw("accounts"), "unit": "account"}],
            metrics={"bought": conversion("payments", unit="account")},
        ),
        "log": exposures(
            "log",
            cluster="household",
            where="test not in ('outage', 'midday', 'late start', 'forgotten arm')",
            metrics={"bought": conversion("orders"), "ever": conversion("orders", window_days=None)},
        ),
        "second": exposures(
            "log",
            where=f"test in ('outage', 'midday', 'late start', 'forgotten arm') or {lost_half}",
            metrics={"second": conversion("orders")},
        ),
    }
    project = new_project(engine).load(**spelling_tables(), **dated_tables(), **identity_tables(), **lifecycle_tables())
    project.write("models/shrinkage__rows.sql", "select * from {{ ab_shrinkage.unit_rows('dated') }}")
    project.build(inputs, plan=raw("plan"), passes=False)
    assert "ERROR=1 SKIP=0" in project.output, project.output[-3000:]
    project.cached = {name: project.table(name) for name in ("experiments", "checks", "rows")}
    return project


def topline(built, experiment, metric="bought"):
    [row] = built.cached["experiments"].query("experiment_id == @experiment and metric == @metric").itertuples()
    return row


def alarms(built, experiment):
    return built.cached["checks"].query("experiment_id == @experiment and severity != 'info'").set_index("check_name")


@pytest.mark.parametrize("name", SPELLINGS)
def test_one_id_joins_in_any_spelling_and_two_stay_apart(built, name):
    row = topline(built, name)
    assert (row.control_units, row.variant_units, row.is_trusted) == (100, 100, True)
    assert (row.control_mean, row.variant_mean) == pytest.approx((0.2, 0.4))
    assert alarms(built, name).severity.to_dict() == ({"unmatched_events": "error"} if name == "twins" else {})


def test_events_that_join_nobody_are_an_error(built):
    assert not topline(built, "strangers").is_trusted
    assert alarms(built, "strangers")[["severity", "affected_rows"]].T.to_dict("list") == {
        "unmatched_events": ["error", 60]
    }


@pytest.mark.parametrize(("name", "count"), [("rounded events", 10), ("rounded log", 1)])
def test_ids_that_lost_their_digits_as_text_are_an_error(built, name, count):
    assert not topline(built, name).is_trusted
    assert list(alarms(built, name).loc["unmatched_events", ["severity", "affected_rows"]]) == ["error", count]


def test_a_map_keeps_its_own_twins_apart_and_reads_a_dimension_from_the_lowest_id(built):
    row = topline(built, "linked")
    assert (row.control_mean, row.variant_mean) == (1, 0)
    assert alarms(built, "linked").affected_rows.to_dict() == {"unmatched_events": 200}
    assert list(built.table("segments", experiment_id="linked").segment) == ["US"]


def test_a_date_is_a_whole_day(built):
    for metric in ("spend", "cuped"):
        row = topline(built, "dated", metric)
        assert (row.control_mean, row.variant_mean, row.is_trusted) == (pytest.approx(1), pytest.approx(11), True)
    rows = built.cached["rows"].sort_values("unit_id")
    assert list(rows.cuped__covariate) == list(1 + rows.unit_id // 2 % 5)
    # A change on the day of exposure is not yet in force.
    assert list(rows.tier) == ["paid", "paid", "free", "free"] * 50


def test_dates_stored_as_midnight_show_as_a_covariate_mismatch(built):
    assert not topline(built, "dated", "leaky").is_trusted
    assert alarms(built, "dated").metric.to_dict() == {"covariate_mismatch": "leaky"}


def test_an_input_that_lost_part_of_an_arm_is_a_mismatch(built):
    assert [topline(built, "two inputs", metric).is_trusted for metric in ("bought", "second")] == [True, False]
    assert "input 'second'" in alarms(built, "two inputs").message.sample_ratio_mismatch


@pytest.mark.parametrize("name", ["last step", "households"])
def test_nothing_after_the_end_evicts_a_unit_or_its_cluster(built, name):
    rows = built.cached["experiments"].query("experiment_id == @name and metric == 'bought' and arm == 'variant'")
    assert rows[["control_units", "variant_units", "state", "ended_at", "is_trusted"]].values.tolist() == [
        [100, 100, "finished", pd.Timestamp("2026-03-16"), True]
    ]


def test_a_rollout_with_no_plan_is_named_as_one(built):
    found = alarms(built, "no plan")
    assert "from 2026-03-22 (UTC), 100 units" in found.message.one_way_crossing
    assert "71 days after the last exposure, on 2026-03-22" in found.message.open_ended
    assert not found.message.str.contains("sticky|declare each arm's share").any()
    assert not topline(built, "no plan").is_trusted


def test_one_broken_day_is_named(built):
    assert "75% of new units on 2026-03-04" in alarms(built, "outage").message.changing_split


def test_a_change_during_a_day_names_that_day(built):
    assert (
        "50% of new units before 2026-03-06 (UTC), and 100% afterwards"
        in alarms(built, "midday").message.changing_split
    )


@pytest.mark.parametrize(
    ("name", "end"),
    [("ends before its rollout", "2026-03-16"), ("last days as ends", "2026-03-16"), ("steps added", "2026-03-20")],
)
def test_a_plan_is_read_as_it_was_meant(built, name, end):
    row = topline(built, name)
    assert (row.control_units, row.ended_at, row.is_trusted) == (100, pd.Timestamp(end), True)
    assert "invalid_plan" not in alarms(built, name).index


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("paused", "stops and then starts again"),
        ("held back", "stops and then starts again"),
        ("two ends", "an arm that ends before the others"),
        ("late start", "none for the control"),
        ("repeated row", "is listed more than once"),
    ],
)
def test_a_plan_whose_dates_are_in_doubt_is_an_error(built, name, words):
    assert alarms(built, name).loc[["invalid_plan"]].message.str.contains(words).any()
    assert set(built.cached["experiments"].query("experiment_id == @name").is_trusted) == {False}


def test_only_the_arm_that_the_plan_lacks_is_untrusted(built):
    rows = built.cached["experiments"].query("experiment_id == 'forgotten arm'")
    assert rows.set_index("arm").is_trusted.to_dict() == {"third": False, "variant": True}


def test_with_no_dates_a_log_runs_while_it_has_exposures(built):
    rows = [topline(built, name) for name in ("recent", "two inputs")]
    assert [(row.state, row.started_at) for row in rows] == [
        ("running", pd.Timestamp("2026-05-28")),
        ("finished", SEEN),
    ]


def test_a_plan_that_cannot_be_followed_says_why(built):
    assert 'has the date "02/03/2026"' in " ".join(alarms(built, "unread").message.invalid_plan)
    assert not topline(built, "unread").is_trusted
    assert "leaves out 200 units" in alarms(built, "wrong year").message.outside_dates
    found = alarms(built, "typos")
    assert (found.metric.unknown_metric, len(found)) == ("bougth", 2)
    assert "'no_such_check'" in found.message.invalid_plan


def test_infinite_times(engine, new_project):
    """A snapshot's row can last for ever. Nothing happens at infinity."""
    if engine.name == "spark":
        pytest.skip("Spark has no infinite times")
    project = new_project(engine)
    inputs = {}
    for kind in ("date", "timestamp", "timestamptz"):
        project.write(
            f"models/times_{kind}.sql",
            f"""select id, 'control' as arm, 'a' as tier,
                cast(seen as {kind}) as seen_at, cast(bought as {kind}) as bought_at,
                cast('-infinity' as {kind}) as dbt_valid_from, cast('infinity' as {kind}) as dbt_valid_to
            from (values (1, '2026-03-02', '2026-03-04'), (2, '2026-03-02', 'infinity'), (3, '2026-03-02', '-infinity'),
                (4, 'infinity', null), (5, '-infinity', null)) as given (id, seen, bought)""",
        )
        table = f"times_{kind}"
        metrics = {"bought": conversion("") | {"table": table}}
        inputs[kind] = exposures(
            "", table=table, experiment=None, metrics=metrics, dimensions=[{"name": "tier", "history": table}]
        )
    rows = project.build(inputs).table("segments")
    assert rows[["segment", "control_units", "control_mean"]].values.tolist() == [["a", 3, pytest.approx(1 / 3)]] * 3
    for check in ("null_ids", "undated_events"):
        assert list(project.table("checks", check_name=check).affected_rows) == [2] * 3
