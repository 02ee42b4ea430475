"""Sparse and impossible rows, all in one build: none may take another down."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy import stats
from support.project import raw

TABLES = ["raw_effects", "segments", "pools", "experiments", "decisions", "impact"]
TABLES += ["backtest", "priors", "tendencies", "checks"]
SHRUNK_COLUMNS = re.findall(
    r"\w+",
    """model_se target_effect shrinkage_factor shrunk_effect posterior_se shrunk_low shrunk_high prob_positive
    prob_above_pool shrunk_rank is_outlier type_s_rate type_m_ratio units_needed days_needed shrunk_total
    pooled_effect pooled_se q q_df q_p_value tau2 tau tau_low tau_high i2""",
)
SOUND = [
    ("a", "control", 1000, 100),
    ("a", "variant", 1000, 130),
    ("b", "control", 2000, 210),
    ("b", "variant", 2000, 220),
]
MEANS = [(segment, arm, units, None, count / 50, 4.0) for segment, arm, units, count in SOUND]


def segment(control, variant):
    return [("x", "control", *control), ("x", "variant", *variant)]


SUMMARIES = {
    "one_arm": [*SOUND, ("x", "control", 9, 1)],
    "no_variation": SOUND + segment((20, 0), (20, 0)),
    "no_units": SOUND + segment((0, 0), (0, 0)),
    "one_unit": MEANS + segment((1, None, 2.0), (9, None, 3.0, 1.0)),
    "few_units": MEANS + segment((2, None, 2.0, 1.0), (2, None, 3.0, 1.0)),
    "no_variance": MEANS + segment((50, None, 2.0), (50, None, 3.0)),
    "no_mean": MEANS + segment((50,), (50, None, 3.0, 1.0)),
    "mean_not_positive": MEANS + segment((50, None, -2.0, 1.0), (50, None, 3.0, 1.0)),
    "no_segments": segment((0, 0), (0, 0)),
    "no_arm": [*SOUND, ("a", None, 7, 1)],
    "one_segment": segment((1000, 100), (1000, 130)),
    "too_many_conversions": SOUND + segment((10, 11), (10, 1)),
    "negative_units": SOUND + segment((-10, 1), (10, 1)),
    "negative_variance": MEANS + segment((50, None, 2.0, -1.0), (50, None, 3.0, 1.0)),
    "infinite_mean": MEANS + segment((50, None, np.inf, 1.0), (50, None, 3.0, 1.0)),
    "repeated_row": SOUND + segment((10, 1), (10, 1)) + [(" x", "CONTROL", 10, 2)],
    "no_control": [("a", "left", 100, 10), ("a", "right", 100, 10)],
    "only_control": [("a", "control", 100, 10)],
    "billions": segment((3_000_000_000, 1_500_000_000), (3_000_000_000, 1_500_030_000)),
    "cased": [
        *SOUND,
        ("A", "Control ", 500, 50),
        ("A", " variant", 500, 60),
        (None, "control", 9, 1),
        ("", "variant", 9, 1),
    ],
    "uneven": segment((9000, 900), (1000, 130)),
    "planned_uneven": segment((9000, 900), (1000, 130)),
    "broken_split": [*segment((5000, 500), (4000, 400)), ("x", "stray", 5, 1)],
    "skewed": [
        ("a", "control", 1000, 9),
        ("a", "variant", 700, 9),
        ("b", "control", 700, 9),
        ("b", "variant", 1000, 9),
    ],
    "planned_control": [("a", "old", 100, 10), ("a", "control", 100, 20)],
}
PLAN = [
    ("planned_uneven", "control", None, 90.0),
    ("planned_uneven", "variant", None, 10.0),
    ("broken_split", "control", None, 0.5),
    ("broken_split", "variant", None, 0.5),
    ("planned_control", "OLD", "yes", None),
    ("planned_control", "control", "no", None),
    ("typo", "control", "maybe", None),
]
EFFECTS = {
    "negative_se": [("x", 1.0, -1.0)],
    "zero_se": [("x", 1.0, 0.0)],
    "no_se": [("x", 1.0, None)],
    "no_effect": [("x", None, 1.0)],
    "repeated_effect": [("x", 1.0, 1.0), ("x", 2.0, 1.0)],
    "extreme": [("x", 1e12, 1e-9), ("y", 1e-200, 1e12)],
    "crowded": [(f"s{number}", 0.1, 1.0) for number in range(9999)],
}


def units_with(experiment, **first_row):
    rows = pd.DataFrame(
        {"id": np.arange(400.0), "arm": ["control", "variant"] * 200, "part": ["x"] * 100 + ["a", "a", "b", "b"] * 75}
    )
    rows = rows.assign(experiment=experiment, bought=(rows.id % 7 == 0) * 1, spend=rows.id % 11)
    for column, value in first_row.items():
        rows.loc[0, column] = value
    return rows


@pytest.fixture(scope="module")
def built(engine, new_project):
    columns = ["experiment_id", "segment", "arm", "units", "conversions", "mean", "variance"]
    summaries = pd.DataFrame(
        [dict(zip(columns, (name, *row), strict=False)) for name, rows in SUMMARIES.items() for row in rows]
    )
    metric = np.where(summaries.experiment_id == "mean_not_positive", "lift", "m")
    summaries = summaries.assign(metric=metric, dimension="d")
    short = summaries.query("experiment_id == 'skewed'").head(2).assign(dimension="short")
    effects = pd.DataFrame(
        [(name, *row) for name, rows in EFFECTS.items() for row in [("a", 1.0, 1.0), ("b", 3.0, 1.0), *rows]],
        columns=["experiment_id", "segment", "effect", "standard_error"],
    ).assign(metric="e", dimension="d")
    units = pd.concat(
        [
            units_with("repeated_unit", id=2.0),
            units_with("conversion_of_7", bought=7),
            units_with("null_spend", spend=None),
            units_with("infinite_spend", spend=np.inf),
            units_with("null_id", id=None),
            units_with("null_arm", arm=None),
            units_with("unlabelled").assign(part=None),
        ]
    )
    by_unit = {
        "kind": "units",
        "table": raw("units"),
        "unit": "id",
        "arm": "arm",
        "experiment": "experiment",
        "dimensions": ["part"],
    }
    by_unit["metrics"] = {
        "bought": {"type": "conversion", "column": "bought"},
        "spend": {"type": "mean", "column": "spend"},
    }
    plan = pd.DataFrame(PLAN, columns=["experiment_id", "arm", "is_control", "share"])
    project = new_project(engine)
    project.loaded = {"summaries": pd.concat([summaries, short]), "effects": effects, "units": units, "plan": plan}
    project.variables = {"plan": raw("plan"), "method": "portfolio", "severity": {"mostly_missing": "error"}}
    declared = {"mm": {"better": "lower"}, "lift": {"scale": "relative"}}
    inputs = {
        "summaries": {"kind": "summaries", "table": raw("summaries"), "metrics": declared},
        "effects": {"kind": "effects", "table": raw("effects")},
        "units": by_unit,
    }
    project.load(**project.loaded).build(inputs, passes=False, **project.variables)
    assert "ERROR=1 SKIP=0" in project.output, project.output[-3000:]
    project.inputs = inputs
    project.cached = {name: project.table(name) for name in TABLES}
    return project


def rows(built, table, experiment):
    frame = built.cached[table]
    return frame[frame.experiment_id == experiment]


def findings(built, experiment, *severities):
    found = rows(built, "checks", experiment)
    return set(found.check_name[found.severity.isin(severities)])


@pytest.mark.parametrize(
    ("experiment", "status", "has_effect"),
    [
        ("one_arm", "one_arm", False),
        ("no_units", "no_units", False),
        ("no_mean", "no_mean", False),
        ("no_variation", "no_variation", True),
        ("one_unit", "one_unit", True),
        ("few_units", "few_units", True),
        ("no_variance", "no_variance", True),
        ("zero_se", "no_variation", True),
        ("no_se", "no_variance", True),
        ("no_effect", "no_effect", False),
    ],
)
def test_a_sparse_segment_keeps_its_row(built, experiment, status, has_effect):
    segments = rows(built, "segments", experiment).set_index("segment")
    assert segments.status.to_dict() == {"a": "ok", "b": "ok", "x": status}
    assert pd.notna(segments.raw_effect.x) == has_effect
    assert segments.loc["x", ["p_value", "raw_low"]].isna().all()
    assert segments.shrunk_effect[["a", "b"]].notna().all()
    assert not findings(built, experiment, "error")


@pytest.mark.parametrize(
    ("experiment", "metric", "check"),
    [
        ("too_many_conversions", "m", "invalid_value"),
        ("negative_units", "m", "invalid_value"),
        ("negative_variance", "m", "invalid_value"),
        ("infinite_mean", "m", "invalid_value"),
        ("repeated_row", "m", "repeated_key"),
        ("negative_se", "e", "invalid_value"),
        ("repeated_effect", "e", "repeated_key"),
        ("repeated_unit", "bought", "repeated_unit"),
        ("conversion_of_7", "bought", "invalid_value"),
        ("null_spend", "spend", "null_values"),
        ("infinite_spend", "spend", "invalid_value"),
    ],
)
def test_impossible_input_nulls_only_what_it_touches(built, experiment, metric, check):
    segments = rows(built, "segments", experiment).query("metric == @metric").set_index("segment")
    assert segments.status.to_dict() == {"a": "ok", "b": "ok", "x": check}
    assert segments.loc["x", ["raw_effect", "raw_se", "shrunk_effect"]].isna().all()
    assert rows(built, "experiments", experiment).query("metric == @metric").raw_effect.isna().all()
    assert findings(built, experiment, "error") == {check}


def test_a_pool_of_one_keeps_its_raw_effect(built):
    [row], [pool] = (rows(built, table, "one_segment").itertuples() for table in ("segments", "pools"))
    assert (row.shrunk_effect, row.shrinkage_factor, row.status, pool.status) == (
        row.raw_effect,
        1,
        "one_segment",
        "one_segment",
    )
    assert pd.isna(pool.q)
    assert (row.shrunk_low, row.shrunk_high) == (row.raw_low, row.raw_high)


def test_no_lift_from_a_negative_mean_but_the_difference_is_still_tested(built):
    segments = rows(built, "segments", "mean_not_positive").set_index("segment")
    assert segments.status.to_dict() == {"a": "ok", "b": "ok", "x": "mean_not_positive"}
    assert segments.loc["x", ["raw_effect", "raw_low", "shrunk_effect"]].isna().all()
    assert segments.p_value.x == pytest.approx(2 * stats.t.sf(25, 98), rel=0.01)


def test_a_pool_with_nothing_to_shrink(built):
    [pool] = rows(built, "pools", "no_segments").itertuples()
    assert (pool.status, pool.segments, pool.segments_left_out) == ("no_segments", 0, 1)


def test_a_row_with_no_arm_is_counted_and_is_not_the_control(built):
    assert set(rows(built, "segments", "no_arm").status) == {"ok"}
    assert list(rows(built, "checks", "no_arm").query("check_name == 'null_ids'").affected_rows) == [7]


def test_an_experiment_needs_both_arms(built):
    assert set(rows(built, "segments", "no_control").status) == findings(built, "no_control", "error") == {"no_control"}
    assert list(rows(built, "segments", "only_control").status) == ["one_arm"]


def test_large_values(built):
    [row] = rows(built, "segments", "billions").itertuples()
    assert row.control_units == 3_000_000_000
    assert (row.raw_effect, row.raw_se) == pytest.approx((1e-5, (0.5 / 3e9) ** 0.5), rel=1e-9)
    assert rows(built, "segments", "extreme").set_index("segment").shrunk_effect.x == pytest.approx(1e12)


def test_too_many_segments(built):
    assert set(rows(built, "segments", "crowded").status) == {"too_many_segments"}
    [message] = rows(built, "checks", "crowded").query("severity == 'error'").message
    assert "dimension 'd' has 10001 segments" in message
    assert "`top`" in message


def test_labels_as_people_type_them(built):
    assert rows(built, "segments", "cased").set_index("segment").variant_units.to_dict() == {
        "(missing)": 9,
        "A": 500,
        "a": 1000,
        "b": 2000,
    }
    assert findings(built, "cased", "warn", "error") == {"label_case"}


@pytest.mark.parametrize("experiment", ["null_id", "null_arm"])
def test_null_ids_are_counted(built, experiment):
    assert list(
        rows(built, "checks", experiment).query("check_name == 'null_ids' and severity == 'info'").affected_rows
    ) == [1]
    assert set(rows(built, "experiments", experiment).control_units) == {199}


def test_a_mismatch_is_untrusted(built):
    assert findings(built, "uneven", "warn") == findings(built, "broken_split", "error") == {"sample_ratio_mismatch"}
    assert findings(built, "broken_split", "warn") == {"unplanned_arm"}
    assert set(rows(built, "segments", "uneven").verdict) == set(rows(built, "experiments", "uneven").status)
    assert set(rows(built, "segments", "uneven").verdict) == {"untrusted"}
    assert rows(built, "checks", "planned_uneven").empty
    assert findings(built, "skewed", "warn") == {"dimension_mismatch", "dimension_totals"}
    assert rows(built, "segments", "skewed").groupby("dimension").is_trusted.all().to_dict() == {
        "d": False,
        "short": True,
    }
    assert rows(built, "experiments", "skewed").is_trusted.all()


def test_the_plan(built):
    [row] = rows(built, "experiments", "planned_control").itertuples()
    assert (row.arm, row.raw_effect) == ("control", pytest.approx(0.1))
    assert findings(built, "typo", "error") == {"invalid_plan"}
    assert findings(built, "uneven", "info") == {"unplanned_experiment"}


def test_other_findings(built):
    assert findings(built, "unlabelled", "error") == {"mostly_missing"}
    assert list(built.cached["checks"].query("check_name == 'unknown_metric'").metric) == ["mm"]
    assert built.cached["checks"][["message", "affected_rows"]].notna().all(axis=None)
    assert "[error] invalid_plan: In the plan, arm 'control' of experiment 'typo'" in built.output


def test_without_python_every_table_is_built_and_every_check_runs(built, new_project):
    """Postgres and Spark use dbt's own adapter here. The shrunk columns are null, and nothing else changes."""
    project, name = new_project(built.engine).load(**built.loaded), built.engine.name
    project.write("profiles.yml", (project.path / "profiles.yml").read_text().replace(f"{name}_py", name))
    project.build(built.inputs, passes=False, python=name != "duckdb", backtest=True, **built.variables)
    assert "ERROR=1 SKIP=0" in project.output, project.output[-3000:]
    assert project.output.count("shrinkage__python is false" if name == "duckdb" else f"type: {name}_py") == 1

    for table in TABLES:
        ours, with_python = project.table(table), built.cached[table]
        assert list(ours.columns) == list(with_python.columns)
        if table in ("backtest", "priors", "tendencies"):
            assert ours.empty
            continue
        if table == "decisions":
            assert list(ours.decision) == list(with_python.decision)
            assert not ours.is_shrunk.any()
            continue
        if table == "checks":
            ours, with_python = (
                found.query("check_name != 'lagging_segment'").sort_values("message", ignore_index=True)
                for found in (ours, with_python)
            )
        shrunk = [column for column in ours if column in SHRUNK_COLUMNS]
        assert ours[shrunk].isna().all(axis=None)
        same = ours.columns.difference(
            [*shrunk, "status", "verdict", "difference", "segments", "segments_left_out", "build_id"]
        )
        pd.testing.assert_frame_equal(ours[same], with_python[same], obj=table)
        if table not in ("raw_effects", "checks"):
            assert set(ours.status[with_python.status == "ok"]) <= {"no_python"} <= set(ours.status)


def test_no_cell_is_nan_and_no_rows_at_all_keep_every_type(built):
    full = {name: built.arrow(name) for name in TABLES}
    for table in full.values():
        for column in table.columns:
            assert not pa.types.is_floating(column.type) or np.isfinite(column.drop_null()).all()
    del built.inputs["summaries"]["metrics"]
    built.build(
        {name: spec | {"where": "1 = 0"} for name, spec in built.inputs.items()}, method="portfolio", backtest=True
    )
    for name, table in full.items():
        empty = built.arrow(name)
        assert (empty.num_rows, empty.schema.types) == (0, table.schema.types)
