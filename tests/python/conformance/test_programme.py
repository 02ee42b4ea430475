"""A year of overlapping tests, from one input and one plan, against pandas."""

import numpy as np
import pandas as pd
import pytest
import tea_tasting as tt
from numpy.testing import assert_allclose
from support import programme, stratified
from support.programme import LENGTH, METRICS, STORIES, on_day

AS_OF, EARLIER = on_day(364.5), on_day(170)
SOUND = [name for name, story in STORIES.items() if not story.cause]


@pytest.fixture(scope="module")
def simulated():
    return programme.simulate(np.random.default_rng(12))


def build(project, tables, as_of):
    project.load(**programme.until(tables, as_of)).write("seeds/plan.csv", programme.plan())
    project.build(programme.inputs(as_of), plan="plan")
    return {name: project.table(name) for name in ("raw_effects", "experiments", "segments", "checks")}


@pytest.fixture(scope="module")
def built(engine, new_project, simulated):
    return build(new_project(engine), simulated[0], AS_OF)


def expected_row(units, segment):
    effect, se, *sizes = stratified.compare(units, "variant", segment)
    if units.dropna(subset="value").stratum.nunique() > 1:
        return effect, se, *sizes
    # With one phase the comparison is the usual one.
    rows = (units if segment is None else units[segment]).dropna(subset="value")
    if "covariate" in rows:
        result = tt.Mean("value", "covariate").analyze(rows, "control", "variant", variant="arm")
        return result.effect_size, result.effect_size / result.statistic, *sizes
    if set(rows.value) <= {0, 1}:
        by_arm = rows.groupby("arm").value
        se = np.sqrt((by_arm.var(ddof=0) / by_arm.size()).sum())
    return effect, se, *sizes


@pytest.mark.parametrize("name", SOUND)
def test_every_effect_equals_pandas(built, simulated, name):
    tables, entrants = simulated
    ours = built["raw_effects"].query("experiment_id == @name")
    assert set(ours.metric) == ({"bought", "revenue", "refunds"} if STORIES[name].metrics else set(METRICS))
    for metric, rows in ours.groupby("metric"):
        units = programme.measure(STORIES[name], entrants[name], programme.until(tables, AS_OF), metric, AS_OF)
        assert len(rows) == 1 + 2 + 3
        expected = [
            expected_row(units, None if pd.isna(row.dimension) else units[row.dimension] == row.segment)
            for row in rows.itertuples()
        ]
        columns = ["raw_effect", "raw_se", "control_units", "variant_units"]
        assert_allclose(rows[columns], expected, rtol=1e-8, atol=1e-12, err_msg=metric)


def test_only_what_is_broken_is_untrusted(built):
    rows = built["experiments"]
    assert list(rows.is_trusted) == list(rows.experiment_id.isin(SOUND) & (rows.metric != "reviews"))
    found = built["checks"].query("check_name == 'null_event_ids'")
    assert set(zip(found.metric, found.severity, strict=True)) == {("reviews", "warn")}
    alarms = built["checks"].query("severity != 'info' and experiment_id in @SOUND")
    assert set(alarms.check_name) <= {"null_event_ids", "unplanned_arm", "cut_windows"}


@pytest.mark.parametrize("name", [name for name in STORIES if name not in SOUND])
def test_the_true_cause_is_named(built, name):
    (check, day), found = STORIES[name].cause, built["checks"].query("experiment_id == @name")
    [message] = found.message[found.check_name == check]
    assert set(found.check_name) & {"changing_split", "one_way_crossing"} == {check} - {"sample_ratio_mismatch"}
    if day:
        assert f"{on_day(STORIES[name].start + day):%Y-%m-%d}" in message
        assert "ended_at" in message
        assert not found.message.str.contains("sticky|declare each arm's share").any()
    # The plan accepts it, which lets the build pass and restores no trust.
    assert set(found.severity[found.check_name == "sample_ratio_mismatch"]) == {"info"}


def test_true_effects_are_found_and_none_is_invented(built):
    rows = built["experiments"].query("metric == 'bought' and is_trusted").set_index("experiment_id")
    has_lift = pd.Series({name: STORIES[name].lift > 0 for name in rows.index})
    assert (rows.z[has_lift] > 4).all()
    assert (rows.z[~has_lift].abs() < 3.3).all()


def test_state_dates_roles_and_order(built):
    rows = built["experiments"].query("metric == 'bought'").set_index("experiment_id")
    assert set(rows.index[rows.state == "running"]) == {"running", "undeclared rollout"}
    assert list(rows.loc["ramp", ["started_at", "ended_at"]]) == [on_day(100), on_day(100 + LENGTH)]
    roles = built["experiments"].dropna(subset="role")
    assert set(zip(roles.metric, roles.role, strict=True)) == {("bought", "primary"), ("refunds", "guardrail")}
    positions = built["segments"].groupby("segment").position.unique().map(list).to_dict()
    assert [positions[label] for label in ("< 30", "30 to 365", ">= 365")] == [[1], [2], [3]]
    assert np.isnan(positions["iOS"]).all()


def test_what_was_passed_over_is_counted(built, simulated):
    log, found = simulated[0]["log"], built["checks"].set_index(["check_name", "experiment_id"]).sort_index()
    late = log[(log.test == "winner") & (log.seen_at >= on_day(45 + LENGTH))]
    assert list(found.loc[[("outside_dates", "winner")]].affected_rows) == [len(late)]
    [placeholder] = found.loc[[("unplanned_arm", "placeholder")]].itertuples()
    assert placeholder.arm == "false"
    assert placeholder.affected_rows == len(log.query("test == 'placeholder' and arm == 'false'"))
    cut = found.loc[[("cut_windows", "plain")]].set_index("metric").affected_rows
    rows = built["experiments"].query("experiment_id == 'plain'").set_index("metric")
    assert set((rows.control_units + rows.variant_units).add(cut, fill_value=0)) == {len(simulated[1]["plain"])}
    reviews = simulated[0]["reviews"]
    without_id = reviews.visitor.isna() & reviews.written_at.between(on_day(30), on_day(30 + LENGTH), "left")
    assert list(found.loc[[("null_event_ids", "plain")]].affected_rows) == [without_id.sum()]
    orders = simulated[0]["orders"]
    in_period = orders[orders.ordered_at.between(on_day(30), on_day(30 + LENGTH), "left")]
    unexposed = found.loc[[("unexposed_events", "plain")]].query("message.str.contains('orders')")
    assert list(unexposed.affected_rows) == [(~in_period.visitor.isin(simulated[1]["plain"].visitor)).sum()]


def test_later_data_changes_no_finished_test(engine, new_project, simulated, built):
    earlier = build(new_project(engine), simulated[0], EARLIER)
    finished = set(earlier["experiments"].query("state == 'finished'").experiment_id)
    assert len(finished) == 6
    then, now = (
        tables["raw_effects"].query("experiment_id in @finished", local_dict={"finished": finished})
        for tables in (earlier, built)
    )
    pd.testing.assert_frame_equal(
        *(rows.drop(columns="build_id").reset_index(drop=True) for rows in (then, now)), rtol=1e-9
    )
