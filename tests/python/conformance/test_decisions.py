"""What to ship, and what it adds up to, on counts that were chosen by hand."""

import numpy as np
import pandas as pd
import pytest
from support.project import raw

SEGMENTS, UNITS = ["app", "desktop", "mobile web", "o'brien, {{ tv }}"], 50_000
FLAT, GAIN, LOSS = [5000] * 4, [5400] * 4, [4600] * 4
ONE_HARMED = [5400, 5400, 4000, 5400]
FINISHED, RUNNING = {"started_at": "2020-01-01", "ended_at": "2020-01-11"}, {"started_at": "2020-01-01"}
GUARDED = FINISHED | {"primary_metric": "orders", "guardrails": "refunds"}

# The variants' conversions by metric, against 5,000 in each of the control's segments, and the plan.
TESTS = {
    "winner": ({"orders": GAIN, "refunds": FLAT}, GUARDED),
    "loser": ({"orders": LOSS}, FINISHED),
    "flat": ({"orders": FLAT}, FINISHED),
    "early": ({"orders": [5120] * 4}, RUNNING),
    "late": ({"orders": [5120] * 4}, FINISHED),
    "decisive": ({"orders": GAIN}, RUNNING | {"is_shipped": "yes"}),
    "harm": ({"orders": ONE_HARMED}, FINISHED),
    "two harmed": ({"orders": [5400, 5400, 4000, 4000]}, FINISHED),
    "harm, undeclared": ({"orders": [5700, 5700, 4000, 5700]}, FINISHED | {"dimensions": "country"}),
    "harm and no gain": ({"orders": [5000, 5000, 4000, 5000]}, FINISHED),
    "guardrail": ({"orders": GAIN, "refunds": GAIN}, GUARDED),
    "guardrail in one segment": ({"orders": GAIN, "refunds": [5000, 5000, 6500, 5000]}, GUARDED),
    "guardrail throughout": ({"orders": [5400, 4000, 5400, 5400], "refunds": [5450, 5300, 5450, 5100]}, GUARDED),
    "harm elsewhere": ({"orders": GAIN, "visits": [5000, 5000, 3500, 5000]}, FINISHED),
    "within margin": ({"orders": GAIN, "errors": FLAT}, GUARDED | {"guardrails": "errors"}),
    "near margin": ({"orders": GAIN, "errors": [5075] * 4}, GUARDED | {"guardrails": "errors"}),
    "misspelt guardrail": ({"orders": GAIN}, GUARDED | {"guardrails": "refnuds"}),
    "misspelt primary": ({"orders": GAIN}, FINISHED | {"primary_metric": "odrers"}),
    "no primary": ({"visits": GAIN, "clicks": GAIN}, FINISHED),
    "only metric": ({"visits": GAIN}, {}),
    "untriggered in the rest": (
        {"orders": ONE_HARMED, "complaints": [0, 0, 50, 0]},
        GUARDED | {"guardrails": "complaints"},
    ),
    "untriggered with a margin": ({"orders": GAIN, "loads": [UNITS] * 4}, GUARDED | {"guardrails": "loads"}),
    "all or nothing": ({"orders": GAIN, "loads": [0] * 4}, GUARDED | {"guardrails": "loads"}),
    "primary lacks the dimension": ({"errors": [5000, 5000, 7000, 5000]}, GUARDED | {"guardrails": "errors"}),
    "most harmed": ({"orders": [5400, 4000, 4000, 4000]}, FINISHED),
    "partly covered": ({"orders": ONE_HARMED}, FINISHED),
    "guardrail split is broken": ({"orders": ONE_HARMED, "refunds": [5000, 5000, 6500, 5000]}, GUARDED),
    "lower": ({"refunds": LOSS}, FINISHED),
    "lift": ({"signups": ONE_HARMED}, FINISHED),
    "uneven": ({"orders": GAIN}, FINISHED | {"accept": "sample_ratio_mismatch"}),
    "impossible": ({"orders": [5400, 5400, 5400, 60_000]}, FINISHED),
    "unread reach": ({"clicks": GAIN}, FINISHED | {"is_shipped": "yes", "reach": "5"}),
    **{
        f"narrow {number}": ({"sales": [5500] * 4}, FINISHED | {"is_shipped": "yes", "reach": reach})
        for number, reach in enumerate(["5%", "0.05", " 5 %"])
    },
    **{f"slight loss {number}": ({"shares": [4950] * 4}, {}) for number in range(20)},
    "wide": ({"baskets": [5500] * 4}, FINISHED | {"is_shipped": "yes"}),
}
SEVERAL_ARMS = {
    "lucky arm": {"b": [5110] * 4, "c": FLAT, "d": FLAT},
    "best arm": {"b": GAIN, "c": [5600] * 4, "d": LOSS},
    "one bad arm": {"b": LOSS, "c": FLAT},
    "all bad": {"b": LOSS, "c": [4700] * 4},
}
METRICS = {
    "orders": {},
    "refunds": {"better": "lower"},
    "errors": {"better": "lower", "margin": 0.03},
    "signups": {"scale": "relative"},
    "loads": {"margin": 0.001},
}
CONTROLS = {"complaints": [0, 0, 50, 0], "loads": [UNITS] * 4}


def counts(name, metric, arms):
    return pd.concat(
        pd.DataFrame({"segment": SEGMENTS, "conversions": conversions, "arm": arm, "units": UNITS}).assign(
            experiment_id=name, metric=metric, dimension="platform"
        )
        for arm, conversions in ({"control": CONTROLS.get(metric, FLAT)} | arms).items()
    )


def all_counts():
    rows = [
        counts(name, metric, {"b": values})
        for name, (metrics, _) in TESTS.items()
        for metric, values in metrics.items()
    ]
    rows += [counts(name, "orders", arms) for name, arms in SEVERAL_ARMS.items()]
    rows += [counts("winner breaks", metric, {"b": GAIN, "c": FLAT}) for metric in ("orders", "refunds")]
    small = pd.DataFrame({"arm": ["control", "b"], "units": 40, "conversions": [5, 39]})
    rows.append(small.assign(experiment_id="small and huge", metric="orders"))
    rows.append(small.assign(experiment_id="lone win", metric="shares", units=2000, conversions=[200, 242]))
    topline = pd.DataFrame({"arm": ["control", "b"], "units": 200_000, "conversions": [20_000, 21_600]})
    rows.append(topline.assign(experiment_id="primary lacks the dimension", metric="orders"))
    rows.append(counts("stray segments", "strays", {"b": ONE_HARMED}))
    strays = pd.DataFrame({"segment": ["fridge", "watch", "car", "car"], "arm": ["control", "b"] * 2, "conversions": 1})
    rows.append(strays.assign(experiment_id="stray segments", metric="strays", dimension="platform", units=1))
    # The dimension holds half of the units, and the other half gain too.
    rows.append(counts("half covered", "halves", {"b": ONE_HARMED}))
    topline = pd.DataFrame({"arm": ["control", "b"], "units": 400_000, "conversions": [40_000, 41_800]})
    rows.append(topline.assign(experiment_id="half covered", metric="halves"))
    whole = pd.DataFrame({"arm": ["control", "b"], "units": 2_000_000, "conversions": [200_000, 180_000]})
    rows = pd.concat([*rows, whole.assign(experiment_id="partly covered", metric="orders")], ignore_index=True)
    broken = rows.query("experiment_id == 'guardrail split is broken' and metric == 'refunds' and arm == 'b'").index
    rows.loc[broken, "units"] = [40_000, 50_000, 60_000, 50_000]
    return rows


def tiers():
    """Every tier gains visits. Revenue collapses in the dear tier, and falls by five standard errors in the rest."""
    cells = pd.DataFrame({"segment": [*"abcdefgh", "dear"], "units": 2500, "variance": 25.0})
    is_dear = cells.segment == "dear"
    means = {
        ("visits", "control"): 3.0,
        ("visits", "b"): 3.5,
        ("revenue", "control"): np.where(is_dear, 70, 10.0),
        ("revenue", "b"): np.where(is_dear, 65, 9.75),
    }
    rows = pd.concat(cells.assign(metric=metric, arm=arm, mean=mean) for (metric, arm), mean in means.items())
    return rows.assign(experiment_id="dear tier", dimension="tier")


def shoppers():
    """A ratio and a mean, which are harmed in one cell of a crossed dimension of flags."""
    random, size = np.random.default_rng(0), 16_000
    rows = pd.DataFrame({"arm": np.tile(["control", "b"], size // 2), "orders": random.integers(1, 4, size)})
    rows["is_new"], rows["is_paid"] = np.arange(size) // 2 % 2, np.arange(size) // 4 % 2
    change_in_cell = np.where((rows.is_new == 0) & (rows.is_paid == 1), -2, 1)
    change = change_in_cell * (rows.arm == "b")
    # A second ratio gains in each kept cell, but the variant moves its orders from the dear cell to the cheap ones.
    is_dear = (rows.is_new == 1) & (rows.is_paid == 1)
    rows["items"] = np.where(is_dear == (rows.arm == "b"), 1, 3)
    rows["cost"] = rows["items"] * random.normal(20 + 80 * is_dear + change, 4)
    rows["spend"] = rows.orders * random.normal(20 + change, 4)
    # A third has a covariate, and is ten times as high in the harmed cell.
    rows["usual"] = rows.orders * random.normal(np.where(change_in_cell < 0, 200, 20), 4)
    return rows.assign(paid=rows.usual + rows.orders * random.normal(change, 1))


@pytest.fixture(scope="module")
def built(engine, new_project):
    plan = [{"experiment_id": name, "arm": "b"} | planned for name, (_, planned) in TESTS.items()]
    plan += [{"experiment_id": name, "arm": "control"} for name in TESTS]
    plan += [{"experiment_id": name, "arm": arm} | FINISHED for name in ("basket", "spend") for arm in ("control", "b")]
    plan += [{"experiment_id": "winner breaks", "arm": arm} | GUARDED for arm in ("control", "b", "c")]
    plan += [
        {"experiment_id": "dear tier", "arm": arm, "primary_metric": "visits", "guardrails": "revenue"}
        for arm in ("control", "b")
    ]
    plan = pd.DataFrame(plan)
    plan["share"] = np.where((plan.experiment_id == "uneven") & (plan.arm == "b"), 3, 1)
    by_unit = {"kind": "units", "table": raw("shoppers"), "arm": "arm"}
    by_unit["dimensions"] = [{"name": "cell", "cross": ["is_new", "is_paid"]}]
    adjusted = {"type": "ratio", "column": "paid", "per": "orders", "covariate": "usual", "covariate_per": "orders"}
    inputs = {
        "tiers": {"kind": "summaries", "table": raw("tiers")},
        "adjusted": by_unit | {"metrics": {"paid": adjusted}},
        "counts": {"kind": "summaries", "table": raw("counts"), "metrics": METRICS},
        "effects": {"kind": "effects", "table": raw("effects")},
        "mix": by_unit | {"metrics": {"price": {"type": "ratio", "column": "cost", "per": "items"}}},
        "basket": by_unit | {"metrics": {"basket": {"type": "ratio", "column": "spend", "per": "orders"}}},
        "spend": by_unit
        | {"metrics": {"spend": {"type": "mean", "column": "spend"}, "a": {"type": "mean", "column": "orders"}}},
    }
    effects = pd.DataFrame({"segment": SEGMENTS, "effect": [5, 5, -5, 5], "standard_error": 1.0})
    effects = effects.assign(experiment_id="no topline", metric="score", dimension="platform")
    whole = pd.DataFrame({"metric": ["score"], "effect": 2.5, "standard_error": 0.5})
    effects = pd.concat([effects, pd.concat([effects, whole]).assign(experiment_id="reported")])
    # Two segments of one size. The one that gains is measured three times as precisely.
    halves = pd.DataFrame(
        {"segment": ["new", "back", None], "effect": [1, -2, -0.5], "standard_error": [0.1, 0.3, 0.16]}
    )
    halves = halves.assign(experiment_id="unequal precision", metric="rating", dimension=["history", "history", None])
    project = new_project(engine).load(
        counts=all_counts(), effects=pd.concat([effects, halves]), plan=plan, shoppers=shoppers(), tiers=tiers()
    )
    project.build(inputs, plan=raw("plan"), passes=False)
    assert "ERROR=1 SKIP=0" in project.output, project.output[-3000:]
    return project


@pytest.fixture(scope="module")
def decisions(built):
    return built.table("decisions").set_index("experiment_id")


@pytest.mark.parametrize(
    ("name", "decision", "words"),
    [
        ("winner", "ship", "Ship to everyone. The guardrails hold. Expect +"),
        ("loser", "do_not_ship", "it makes orders worse"),
        ("flat", "no_clear_effect", "cannot be told from chance"),
        ("early", "keep_running", "cannot yet be told"),
        ("late", "ship", "after the winner's curse"),
        ("decisive", "ship", "provisional"),
        ("harm", "ship_except", "Ship to everyone but mobile web."),
        ("two harmed", "ship_except", 'but "o\'brien, {{ tv }}", mobile web.'),
        ("most harmed", "ship_except", "That leaves out most of the audience."),
        ("primary lacks the dimension", "do_not_ship", "breaks the guardrail on errors"),
        ("dear tier", "do_not_ship", "breaks the guardrail on revenue"),
        ("adjusted", "ship_except", "at the same mix of segments"),
        ("harm, undeclared", "ship", "Look first at mobile web, where orders is harmed."),
        ("harm and no gain", "do_not_ship", "it makes orders worse"),
        ("guardrail", "do_not_ship", "breaks the guardrail on refunds"),
        ("guardrail in one segment", "ship_except", "but mobile web. The guardrails hold for the rest."),
        ("guardrail throughout", "do_not_ship", "breaks the guardrail on refunds"),
        ("harm elsewhere", "ship", "where visits is harmed"),
        ("within margin", "ship", "The guardrails hold."),
        ("near margin", "no_clear_effect", "beyond the margin on errors"),
        ("misspelt guardrail", "not_analysed", "guardrail on refnuds has no result"),
        ("misspelt primary", "not_analysed", "odrers"),
        ("no primary", "not_analysed", "Name one primary_metric"),
        ("only metric", "ship", "Expect +0.80 points in visits (+0.61 to +0.99), before the winner's curse."),
        ("lower", "ship", "Expect -117,000 a year in refunds (-143,000 to -90,000)"),
        ("uneven", "untrusted", "may be biased"),
        ("impossible", "not_analysed", "invalid_value"),
        ("lucky arm", "no_clear_effect", 'arm "b" is ahead'),
        ("best arm", "ship", 'Ship arm "c" to everyone.'),
        ("one bad arm", "no_clear_effect", 'in arm "c", the change in orders cannot be told from chance. No other'),
        ("winner breaks", "do_not_ship", 'arm "b": it breaks the guardrail on refunds'),
        ("untriggered in the rest", "ship_except", "The guardrails hold for the rest."),
        ("untriggered with a margin", "no_clear_effect", "beyond the margin on loads"),
        ("all or nothing", "do_not_ship", "breaks the guardrail on loads"),
        ("partly covered", "do_not_ship", "it makes orders worse"),
        ("guardrail split is broken", "do_not_ship", "breaks the guardrail on refunds"),
        ("mix", "do_not_ship", "it makes price worse"),
        ("no topline", "not_analysed", "no result for the whole test"),
        ("reported", "ship_except", "but mobile web. Expect +3.8 in score (+2.9 to +4.6)"),
        ("all bad", "do_not_ship", "No other arm can ship."),
        ("spend", "ship_except", "but is_new = 0 / is_paid = 1."),
    ],
)
def test_the_first_rule_that_applies_decides(decisions, name, decision, words):
    assert decisions.decision[name] == decision
    assert words in decisions.reason[name]


def test_every_experiment_has_one_row_and_only_its_own_columns(built, decisions):
    assert list(decisions.index) == list(built.table("raw_effects").experiment_id.unique())
    assert list(decisions.broken_guardrails[["guardrail", "loser", "winner"]].fillna("")) == ["refunds", "", ""]
    assert list(decisions.except_segments.notna()) == list(decisions.decision == "ship_except")
    assert list(decisions.loc["harm", ["except_dimension", "except_segments"]]) == ["platform", "mobile web"]
    assert list(decisions.primary_metric[["spend", "harm elsewhere", "only metric"]]) == ["spend", "orders", "visits"]
    assert set(decisions.expected_effect[decisions.decision.isin(["do_not_ship", "no_clear_effect"])]) == {0}
    assert decisions.expected_effect[decisions.decision.isin(["untrusted", "not_analysed"])].isna().all()


def test_a_launch_is_worth_its_shrunk_effect_for_a_year_of_traffic(built, decisions):
    row, topline = decisions.loc["late"], built.row("experiments", experiment_id="late")
    expected = row[["expected_effect", "expected_low", "expected_high"]].astype(float)
    assert list(expected) == pytest.approx(list(topline[["shrunk_effect", "shrunk_low", "shrunk_high"]]))
    assert list(row[["yearly_gain", "yearly_low", "yearly_high"]]) == pytest.approx(list(expected * 8 * UNITS * 36.5))
    assert np.isnan(decisions.yearly_gain[["only metric", "basket"]]).all()


def test_segments_that_are_left_out_gain_nothing(decisions):
    half_width = 1.959964 * np.sqrt(3 * (0.1 * 0.9 + 0.108 * 0.892) / UNITS) / 4
    lift = decisions.loc["lift"]
    assert (lift.is_shrunk, lift.expected_effect) == (False, pytest.approx(0.75 * 0.08))
    assert lift.expected_high - lift.expected_effect == pytest.approx(half_width / 0.1, rel=0.01)
    assert lift.yearly_gain == pytest.approx(0.75 * 0.008 * 8 * UNITS * 36.5)
    assert (decisions.is_shrunk["harm"], decisions.expected_effect["harm"]) == (True, pytest.approx(0.006, rel=0.05))

    rows = shoppers()
    kept = rows[(rows.is_new == 1) | (rows.is_paid == 0)].groupby("arm")[["spend", "orders"]].sum()
    ratios = kept.spend / kept.orders
    gain = (ratios["b"] - ratios["control"]) * kept.orders.sum() / rows.orders.sum()
    assert decisions.expected_effect["basket"] == pytest.approx(gain, rel=0.002)


def test_the_rest_does_not_depend_on_the_level_of_what_is_left_out(decisions):
    row = decisions.loc["adjusted"]
    assert row.expected_low < 0.75 < row.expected_high < row.expected_low + 0.1


def test_the_rest_includes_units_that_are_in_no_segment(decisions):
    row, rest = decisions.loc["half covered"], 350_000
    half_width = 1.959964 * np.sqrt((0.1 * 0.9 + 0.108 * 0.892) / rest)
    assert row.expected_effect == pytest.approx(0.008 * rest / 400_000)
    assert row.expected_high - row.expected_effect == pytest.approx(half_width * rest / 400_000, rel=0.001)


def test_segments_of_one_arm_or_one_unit_barely_move_the_rest(decisions):
    row = decisions.loc["stray segments"]
    half_width = 1.959964 * np.sqrt(3 * (0.1 * 0.9 + 0.108 * 0.892) / UNITS) / 4
    assert [row.expected_effect, row.expected_high] == pytest.approx([0.006, 0.006 + half_width], rel=0.001)


def test_without_counts_the_topline_gives_the_size_of_the_rest(decisions):
    assert decisions.expected_effect["unequal precision"] == pytest.approx(0.5)


def test_a_win_that_other_tests_put_in_doubt_says_so(decisions):
    in_doubt = decisions[decisions.is_shrunk & (decisions.expected_low * decisions.expected_high <= 0)]
    assert "lone win" in in_doubt.index
    assert list(decisions.index[decisions.reason.str.contains("the win may be luck")]) == list(in_doubt.index)


def test_no_rate_is_forecast_past_100_percent(built, decisions):
    row = built.row("experiments", experiment_id="small and huge")
    assert row.control_mean + decisions.expected_high["small and huge"] == pytest.approx(1)


def test_totals_are_weighted_by_reach_and_leave_out_running_tests(built):
    impact = built.table("impact").set_index("metric")
    assert not impact.is_assumed.any()
    assert list(impact.loc["sales", ["shipped", "assumed_reach", "raw_total"]]) == [3, 0, pytest.approx(1.005**3 - 1)]
    assert list(impact.loc["baskets", ["shipped", "assumed_reach", "raw_total"]]) == [1, 1, pytest.approx(0.1)]
    assert list(impact.loc["orders", ["shipped", "running", "raw_total", "shrunk_total"]]) == [0, 1, 0, 0]
    assert list(impact.loc["clicks", ["shipped", "unmeasured"]]) == [0, 1]
    assert "Write 0.05 or 5%" in built.row("checks", check_name="invalid_plan").message
