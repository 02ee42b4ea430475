"""The worked example, from a seed in a user's project."""

import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from support.project import ROOT
from support.samples import ARTICLE, add_article

PLAN = """Experiment ID,Arm,Share,Started At,Ended At,Dimensions
A,Control,50%,2026-01-05,2026-01-19,"Source, the user's \\ country"
A,variant ,50%,,,
,,,,,
B,control,1,2026-01-05,2026-01-08,country
B,variant,1,,,
"""


@pytest.fixture(scope="module")
def built(engine, new_project):
    project = add_article(new_project(engine))
    project.write("seeds/test_plan.csv", PLAN)
    project.settings = {
        "seeds": {"shop": {"test_plan": {"+quote_columns": True, "+column_types": {"Share": "varchar(9)"}}}}
    }
    return project.configure(ARTICLE, plan="test_plan").dbt("--warn-error", "build")


def test_every_printed_figure(built):
    expected = pd.read_csv(ROOT / "seeds" / "article_expected.csv")
    both = expected.merge(
        built.table("segments"), left_on=["scenario", "segment"], right_on=["experiment_id", "segment"]
    )
    assert len(both) == 16
    for name in expected.columns[2:]:
        printed = both.dropna(subset=f"{name}_x")
        unit = 1 if name in ("p_value", "shrinkage_factor") else 100
        assert_allclose(
            unit * printed[f"{name}_y"], printed[f"{name}_x"], rtol=0, atol=1.5e-6 if name == "p_value" else 5e-5
        )


def test_pools_and_the_whole_test(built):
    a, b = built.row("pools", experiment_id="A"), built.row("pools", experiment_id="B")
    assert_allclose(
        [100 * a.pooled_effect, 100 * a.pooled_se, a.q, a.q_df, a.tau], [0.8723, 0.1463, 4.8926, 7, 0], atol=5e-5
    )
    assert_allclose([b.q, 100 * b.tau, b.i2], [37.2859, 0.8906, 1 - 7 / 37.2859], atol=5e-5)
    whole = built.row("experiments", experiment_id="A")
    assert_allclose(
        100 * whole[["raw_effect", "raw_low", "raw_high"]].astype(float), [0.88125, 0.5943, 1.1682], atol=5e-5
    )
    assert whole.sequential_low < whole.raw_low < whole.raw_high < whole.sequential_high
    assert (whole.status, whole.srm_p_value, whole.is_trusted) == ("too_few_experiments", 1, True)


def test_reading_columns(built):
    b = built.table("segments", experiment_id="B").set_index("segment")
    assert (b.raw_rank["organic mobile web"], b.shrunk_rank["organic mobile web"]) == (3, 2)
    assert list(b.index[b.is_outlier]) == list(b.index[b.verdict == "worse"]) == ["social mobile web"]
    assert b.verdict["iOS app"] == "better"
    assert list(b.verdict == "better") == list((b.shrunk_low > 0) & (b.z > 1.645))
    assert list(b.index[b.is_harmed]) == ["social mobile web"]
    a = built.table("segments", experiment_id="A")
    assert list(a.verdict == "follows_overall") == list((a.shrunk_low > 0) & (a.z < 1.645))
    assert [built.row("pools", experiment_id=name).difference for name in "AB"] == ["unclear", "real"]
    assert_allclose(b.p_fdr, stats.false_discovery_control(b.p_value))
    assert_allclose(b.p_bonferroni, (8 * b.p_value).clip(upper=1))
    assert set(built.table("segments", experiment_id="A").shrunk_rank) == {1}


def test_a_plan_typed_in_a_spreadsheet(built):
    ios = built.row("segments", experiment_id="A", segment="iOS app")
    truth = stats.norm(ios.shrunk_effect, (ios.shrunk_high - ios.shrunk_low) / 3.92)
    se = ios.raw_se * (ios.control_units / ios.units_needed) ** 0.5
    assert_allclose(truth.expect(lambda effect: stats.norm.cdf(effect / se - 1.96), lb=-0.1, ub=0.1), 0.8, atol=1e-3)
    assert ios.days_needed == -(-2 * ios.units_needed * 14 // 4000)
    assert ios.is_declared
    found = built.table("checks")
    assert list(zip(found.check_name, found.experiment_id, found.severity, strict=True)) == [
        ("lagging_segment", "B", "info"),
        ("short_test", "B", "info"),
        ("undeclared_dimension", "B", "info"),
        ("worse_segment", "B", "info"),
    ]


def test_lineage_has_the_users_table_and_nothing_of_the_demo(built):
    nodes = json.loads((built.path / "target" / "manifest.json").read_text())["nodes"]
    assert "seed.shop.counts" in nodes["model.ab_shrinkage.stg_shrinkage__summaries"]["depends_on"]["nodes"]
    assert all("shrinkage__" in node["name"] for node in nodes.values() if node["package_name"] == "ab_shrinkage")


def test_descriptions_reach_the_warehouse(built):
    built.dbt("docs", "generate")
    table = "model.ab_shrinkage.shrinkage__segments"
    if built.engine.name == "spark":  # dbt-spark's catalog leaves comments out.
        comments = built.engine.query(built, f"describe {built.schema}.shrinkage__segments")["comment"].to_pylist()
    else:
        columns = json.loads((built.path / "target" / "catalog.json").read_text())["nodes"][table]["columns"]
        comments = [column["comment"] for column in columns.values()]
    assert len(comments) > 40
    assert all(comments)


def test_calculators(built):
    counts = "{control_units: 48000, control_conversions: 2400, variant_units: 48000, variant_conversions: 2823}"
    built.dbt("run-operation", "ab_shrinkage.significance", "--args", counts)
    for figure in ("5.0000%", "5.881", "+17.6%", "1.8e-09", "0.5943 to 1.1682"):
        assert figure in built.output
    built.dbt(
        "run-operation", "ab_shrinkage.sample_size", "--args", "{baseline: 0.05, effect: 0.009, weekly_units: 3000}"
    )
    assert "9,986 per arm" in built.output
    assert "47 days" in built.output


def test_the_sample_size_of_a_mean_gives_a_t_test_its_power(built):
    built.dbt("run-operation", "ab_shrinkage.sample_size", "--args", "{mean: 40, standard_deviation: 10, effect: -4}")
    units = np.arange(2, 500)
    power = stats.nct.sf(stats.t.ppf(0.975, 2 * units - 2), 2 * units - 2, 0.4 * (units / 2) ** 0.5)
    assert f"{units[power >= 0.8].min()} per arm" in built.output
    assert "a lift of -10%" in built.output
