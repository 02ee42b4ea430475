"""`strata`, ordered dimensions and a dimension's own table, for `kind: units`."""

import datetime as dt

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from support import stratified
from support.project import raw

COLUMNS = {
    "bought": {"value": "bought"},
    "revenue": {"value": "revenue"},
    "basket": {"value": "revenue", "per": "orders"},
    "cuped": {"value": "revenue", "covariate": "before"},
    "score": {"value": "score"},
}
METRICS = {
    "bought": {"type": "conversion", "column": "bought"},
    "revenue": {"type": "mean", "column": "revenue"},
    "basket": {"type": "ratio", "column": "revenue", "per": "orders"},
    "cuped": {"type": "mean", "column": "revenue", "covariate": "before"},
    "score": {"type": "mean", "column": "score", "missing": "drop"},
}
RAMPS = ["blended", "ramp by store", "ramp by region", "ramp by phase", "leaky ramp"]


@pytest.fixture(scope="module")
def units():
    """Richer stores put more households in arm b, which has no effect. Store 0 has no control, and store 1 no arm c."""
    random, households = np.random.default_rng(3), 4000
    store = random.integers(0, 20, households)
    draw = random.random(households)
    arm = np.where(draw < 0.1 + 0.03 * store, "b", np.where(draw < 0.85, "control", "c"))
    arm = np.where(((store == 0) & (arm == "control")) | ((store == 1) & (arm == "c")), "b", arm)
    rows = pd.DataFrame({"household": np.arange(households), "store": store, "arm": arm})
    # A stratum with one unit in each arm.
    rows.loc[:2, ["store", "arm"]] = [[20, "control"], [20, "b"], [20, "c"]]
    rows = rows.loc[rows.index.repeat(np.where(rows.store == 20, 1, random.integers(1, 4, households)))]
    size, appetite = len(rows), random.gamma(2, 0.1 + 0.03 * rows.store)
    orders = random.poisson(appetite)
    return rows.reset_index(drop=True).assign(
        id=np.arange(size),
        bought=orders > 0,
        orders=orders,
        revenue=orders * random.lognormal(3, 0.4, size),
        before=20 * random.poisson(appetite),
        floor_area=lambda rows: 100.1 + 0.7 * rows.store,
        score=np.where(random.random(size) < 0.2, np.nan, random.normal(appetite)),
        platform=random.choice(["iOS", "Web", "TV", "Watch"], size),
        region=lambda rows: np.where(rows.store < 10, "north", "south"),
        visits=random.choice([2, 10, 1, np.nan], size),
        share=random.choice([0.1, 0.7, 0.9], size).astype("float32"),
        joined=random.choice([dt.date(2025, 12, 31), dt.date(2026, 1, 1)], size),
    )


@pytest.fixture(scope="module")
def built(engine, new_project, units):
    common = {"kind": "units", "table": raw("units"), "unit": "id", "arm": "arm", "strata": "store"}
    dimensions = [{"name": "platform", "top": 2}, "region", "store"]
    plain = {
        "kind": "units",
        "table": raw("units"),
        "unit": "id",
        "arm": "arm",
        "metrics": {"bought": METRICS["bought"]},
    }
    ordered = [
        {"name": "visits", "ordered": True},
        {"name": "share", "edges": [0.7]},
        {"name": "joined", "edges": ["2026-01-01"]},
        {"name": "cell", "cross": ["share", "region"]},
        {"name": "country", "table": raw("people"), "unit": "person"},
    ]
    twice = [{"name": "country", "table": raw("repeats"), "unit": "person"}, "platform"]
    revenue, by_store = METRICS["revenue"], {"covariate": "floor_area"}
    phased = plain | {"table": raw("ramp"), "strata": "phase"}
    ramp = units.head(4000).assign(test="two inputs", phase=lambda rows: rows.id // 2000)
    ramp["arm"] = np.where(ramp.id % 10 < 1 + 4 * ramp.phase, "b", "control")
    inputs = {
        "stores": common | {"dimensions": dimensions, "metrics": METRICS, "where": "id % 3 = 0 or store = 20"},
        "households": common | {"cluster": "household", "dimensions": ["platform"], "metrics": METRICS},
        "level": common | {"where": "store < 20", "metrics": {"plain": revenue, "adjusted": revenue | by_store}},
        "ordered": plain | {"dimensions": ordered},
        "twice": plain | {"dimensions": twice},
        "blended": plain,
        "ramp by store": plain | {"strata": "store"},
        "ramp by region": plain | {"strata": "region"},
        "ramp by phase": phased,
        "leaky ramp": phased | {"where": "arm = 'control' or id % 3 = 0"},
        "whole": phased | {"experiment": "test"},
        "lost": phased | {"experiment": "test", "where": "arm = 'control' or id % 3 = 0", "metrics": {"lost": revenue}},
        "narrowed": {"kind": "effects", "table": raw("narrowed"), "metrics": {"unchosen": {"better": "lower"}}},
        "reported": {"kind": "effects", "table": raw("reported")},
    }
    people = pd.DataFrame(
        {"person": [f"{id:06} " for id in units.id[10:]], "country": np.where(units.id[10:] % 2, "DE", "FR")}
    )
    reported = pd.DataFrame({"segment": ["old", "young"], "position": [60, 18], "effect": 1, "standard_error": 1})
    plan = pd.DataFrame(
        {
            "arm": ["control", "b"] * 2,
            "share": [9, 1, 5, 5],
            "started_at": ["2026-1-1"] * 2 + ["2026-01-08 9:30 UTC"] * 2,
        }
    )
    project = new_project(engine).load(
        units=units,
        people=people,
        repeats=pd.concat([people, people.head(3)]),
        reported=reported.assign(experiment_id="reported", metric="m", dimension="age"),
        ramp=ramp,
        narrowed=reported.assign(experiment_id="narrowed", metric=["chosen", "unchosen"]),
        plan=pd.concat(
            [
                *(plan.assign(experiment_id=name) for name in RAMPS),
                pd.DataFrame({"experiment_id": ["narrowed"], "arm": "variant", "metrics": "Chosen"}),
            ]
        ),
    )
    project.build(inputs, plan=raw("plan"), passes=False)
    assert "ERROR=1 SKIP=0" in project.output, project.output[-3000:]
    return project


@pytest.fixture(scope="module")
def in_stores(units):
    rows = units[(units.id % 3 == 0) | (units.store == 20)]
    top = rows.platform.value_counts().index[:2]
    return rows.assign(platform=rows.platform.where(rows.platform.isin(top), "(other)"), store=rows.store.astype(str))


def measured(units, metric):
    return units.assign(stratum=units.store, **{name: units[column] * 1.0 for name, column in COLUMNS[metric].items()})


@pytest.mark.parametrize("metric", COLUMNS)
def test_every_metric_type_in_toplines_and_segments(built, in_stores, metric):
    rows = built.table("raw_effects", experiment_id="stores", metric=metric).query("dimension != 'store'")
    assert len(rows) == 2 * (1 + 3 + 2)
    units = measured(in_stores, metric)
    expected = [
        stratified.compare(units, row.arm, None if pd.isna(row.dimension) else units[row.dimension] == row.segment)
        for row in rows.itertuples()
    ]
    assert_allclose(rows[["raw_effect", "raw_se", "control_units", "variant_units"]], expected, rtol=1e-9)


@pytest.mark.parametrize("metric", ["bought", "revenue", "score"])
def test_the_topline_is_a_regression_with_an_effect_for_each_stratum(built, in_stores, metric):
    for row in built.table("experiments", experiment_id="stores", metric=metric).itertuples():
        effect, se = stratified.regression(measured(in_stores, metric), row.arm)
        assert row.raw_effect == pytest.approx(effect, rel=1e-9)
        assert row.raw_se == pytest.approx(se, rel=0.05)


def test_a_segment_that_is_one_stratum_is_a_plain_comparison(built, in_stores):
    row = built.row("segments", experiment_id="stores", metric="revenue", arm="b", dimension="store", segment="7")
    by_arm = in_stores[(in_stores.store == "7") & (in_stores.arm != "c")].groupby("arm").revenue
    assert_allclose([row.raw_effect, row.raw_se], [by_arm.mean().diff(-1).b, np.hypot(*by_arm.sem())], rtol=1e-9)


def test_a_covariate_that_is_constant_in_each_stratum_changes_nothing(built):
    plain, adjusted = (built.table("experiments", experiment_id="level", metric=name) for name in ("plain", "adjusted"))
    assert_allclose(adjusted[["raw_effect", "raw_se"]], plain[["raw_effect", "raw_se"]], rtol=1e-9)


@pytest.mark.parametrize("segment", [None, "iOS"])
def test_clusters_within_strata(built, units, segment):
    inside = units.platform.eq(segment) if segment else pd.Series(True, units.index)
    sums = units.assign(value=units.revenue * inside, per=inside * 1.0, stratum=units.store)
    sums = sums.groupby(["household", "stratum", "arm"], as_index=False)[["value", "per"]].sum()
    row = built.row("raw_effects", experiment_id="households", metric="revenue", arm="b", segment=segment)
    assert_allclose([row.raw_effect, row.raw_se], stratified.compare(sums, "b", sums.per > 0)[:2], rtol=1e-9)


def test_shares_that_differ_only_between_strata_are_trusted_and_unpaired_units_counted(built, in_stores):
    for experiment in ("stores", "households"):
        assert built.table("segments", experiment_id=experiment).is_trusted.all()
        assert built.table("experiments", experiment_id=experiment).srm_p_value.isna().all()
    found = built.table("checks", check_name="one_arm_strata", experiment_id="stores", metric="bought")
    assert dict(zip(found.arm, found.affected_rows, strict=True)) == {
        "b": len(in_stores.query("store == '0' and arm == 'b'")),
        "c": len(in_stores.query("store in ('0', '1') and arm != 'b'")),
    }


@pytest.mark.parametrize(
    ("name", "check"),
    [
        ("blended", "changing_split"),
        ("ramp by store", "changing_split"),
        ("ramp by region", "sample_ratio_mismatch"),
        ("leaky ramp", "sample_ratio_mismatch"),
    ],
)
def test_a_ramp_cannot_be_read_from_units_unless_their_strata_fit_its_phases(built, name, check):
    assert set(built.table("experiments", experiment_id=name).is_trusted) == {False}
    assert check in set(built.table("checks", experiment_id=name).check_name)


def test_phases_can_be_given_as_strata(built):
    row = built.row("experiments", experiment_id="ramp by phase")
    assert (row.is_trusted, row.srm_p_value) == (True, pytest.approx(1))


def test_with_no_shares_a_second_input_is_held_to_the_first(built):
    rows = built.table("experiments", experiment_id="two inputs")
    assert rows.set_index("metric").is_trusted.to_dict() == {"bought": True, "lost": False}


def test_the_plan_chooses_among_reported_metrics(built):
    assert built.row("raw_effects", experiment_id="narrowed").metric == "chosen"
    assert built.table("checks", check_name="unknown_metric").empty


def test_buckets_and_positions(built, units):
    rows = built.table("segments", experiment_id="ordered", arm="b").fillna({"position": 0}).set_index("segment")
    assert {name: rows[rows.dimension == name].position.to_dict() for name in ("visits", "share", "joined")} == {
        "visits": {"(missing)": 0, "1": 1, "2": 2, "10": 3},
        "share": {"< 0.7": 1, ">= 0.7": 2},
        "joined": {"< 2026-01-01": 1, ">= 2026-01-01": 2},
    }
    in_b = units[units.arm == "b"]
    assert rows.variant_units[">= 0.7"] == (in_b.share > 0.5).sum()
    assert rows.variant_units[">= 2026-01-01"] == (in_b.joined == dt.date(2026, 1, 1)).sum()
    assert rows.variant_units["< 0.7 / north"] == ((in_b.share < 0.5) & (in_b.region == "north")).sum()
    assert list(built.table("segments", experiment_id="reported").position) == [60, 18]


def test_a_dimension_from_a_table(built, units):
    rows = built.table("segments", experiment_id="ordered", arm="b", dimension="country")
    in_b = units[units.arm == "b"]
    country = pd.Series(np.where(in_b.id < 10, "(missing)", np.where(in_b.id % 2, "DE", "FR")))
    assert rows.set_index("segment").variant_units.to_dict() == country.value_counts().to_dict()


def test_a_repeated_id_in_that_table_nulls_only_its_dimension(built):
    found = built.row("checks", severity="error", experiment_id="twice")
    assert list(found[["check_name", "experiment_id", "dimension", "affected_rows"]]) == [
        "repeated_key",
        "twice",
        "country",
        3,
    ]
    rows = built.table("raw_effects", experiment_id="twice")
    assert list(rows.raw_effect.isna()) == list(rows.dimension == "country")
