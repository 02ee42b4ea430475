"""Many simulated logs in one build, for the error rates of ramps and of the checks on a log."""

import numpy as np
import pandas as pd

from support.programme import on_day
from support.project import raw

DAYS = 14
LOG = {"kind": "exposures", "table": raw("log"), "experiment": "test", "unit": "id", "arm": "arm", "at": "seen_at"}
ORDERS = {"table": raw("orders"), "at": "ordered_at", "window_days": 7}
LOG_CHECKS = ["changing_split", "one_way_crossing", "covariate_mismatch", "unmatched_events", "null_event_ids"]


def _entrants(random, tests, size, ramp_day, first_share):
    """The variant has `first_share` before the ramp's day, and half from it on."""
    test = np.repeat(np.arange(tests), size)
    day = random.uniform(0, DAYS, test.size)
    is_variant = random.random(test.size) < np.where(day < np.broadcast_to(ramp_day, tests)[test], first_share, 0.5)
    return pd.DataFrame({"test": test, "id": np.arange(test.size), "is_variant": is_variant, "day": day})


def _as_log(rows):
    arm = pd.Categorical.from_codes(rows.is_variant.astype(int), ["control", "variant"])
    return rows.drop(columns=["is_variant", "day"]).assign(arm=arm, seen_at=on_day(rows.day))


def clean_tests(project, random, first_share=0.1, tests=4000, size=600):
    """A/A tests with a declared ramp, whose first week brings buyers who are twice as keen. 2% of units stray."""
    units = _entrants(random, tests, size, 7, first_share).assign(platform=lambda rows: rows.id % 2)
    strays = units.sample(frac=0.02, random_state=random)
    strays = strays.assign(is_variant=~strays.is_variant, day=strays.day + 0.01)
    appetite = random.gamma(4, 0.125, len(units)) * np.where(units.day < 7, 2, 1)
    buyers = units.loc[units.index.repeat(random.poisson(2 * appetite))]
    orders = buyers[["id"]].assign(
        ordered_at=on_day(buyers.day + random.uniform(-7, 7, len(buyers))), amount=random.lognormal(3, 0.3, len(buyers))
    )
    steps = [(0, "control", 1 - first_share), (0, "variant", first_share), (7, "control", 0.5), (7, "variant", 0.5)]
    plan = pd.DataFrame(
        [(test, arm, share, on_day(day)) for test in range(tests) for day, arm, share in steps],
        columns=["experiment_id", "arm", "share", "started_at"],
    )
    metrics = {
        "conversion": ORDERS | {"type": "conversion"},
        "mean": ORDERS | {"type": "mean", "column": "amount"},
        "ratio": ORDERS | {"type": "ratio", "column": "amount"},
        "cuped": ORDERS | {"type": "mean", "column": "amount", "covariate_days": 7},
    }
    project.load(log=_as_log(pd.concat([units, strays])), orders=orders, plan=plan)
    inputs = {"log": LOG | {"metrics": metrics, "dimensions": ["platform"]}}
    # One test in a thousand has a mismatch by chance.
    project.build(inputs, plan=raw("plan"), python=False, severity={"sample_ratio_mismatch": "warn"})
    rows, found = project.table("raw_effects"), project.table("checks")
    rejected = (rows.p_value < 0.05).groupby(rows.metric + np.where(rows.dimension.isna(), "", " in segments")).mean()
    alarmed = found[found.check_name.isin(LOG_CHECKS)].experiment_id.nunique()
    return pd.concat([rejected, pd.Series({"alarm": alarmed / tests})])


def undeclared(project, random, tests=52, size=20_000):
    """Ramps from 10% to 50% with no plan, on each day from the second to the last."""
    ramp_day = 1 + np.arange(tests) % (DAYS - 1)
    log = _as_log(_entrants(random, tests, size, ramp_day, 0.1))
    project.load(log=log, orders=log[["id", "seen_at"]].rename(columns={"seen_at": "ordered_at"}).iloc[::100])
    project.build({"log": LOG | {"metrics": {"conversion": ORDERS | {"type": "conversion"}}}}, python=False)
    found = project.table("checks", check_name="changing_split")
    named = [f"before {on_day(ramp_day[int(row.experiment_id)]):%Y-%m-%d}" in row.message for row in found.itertuples()]
    untrusted = ~project.table("experiments").is_trusted
    return pd.Series({"caught": len(found) / tests, "day named": np.mean(named), "untrusted": untrusted.mean()})
