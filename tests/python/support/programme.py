"""A simulated year of 15 overlapping tests in one log, and what an analyst who knew its story would work out."""

import uuid
from typing import NamedTuple

import numpy as np
import pandas as pd

from support.project import raw

DAY, NEW_YEAR = pd.Timedelta(days=1), pd.Timestamp("2026-01-01")
USERS, LENGTH = 6000, 35


class Story(NamedTuple):
    """Days count from the new year. Every test lasts LENGTH days."""

    start: int
    lift: float = 0
    # The variant's share from each day of the test on.
    shares: tuple = ((0, 0.5),)
    is_rolled_out: bool = False
    has_broken_week: bool = False
    has_placeholder: bool = False
    has_upper_case: bool = False
    lost_from_variant: float = 0
    plan_has_ramp: bool = True
    plan_has_end: bool = True
    measured_days: int | None = None
    metrics: str | None = None
    # The check that must make it untrusted, and the day of the test that it must name.
    cause: tuple | None = None


RAMP = ((0, 0.1), (14, 0.5))
STORIES = {
    "plain": Story(30),
    "winner": Story(45, lift=0.6, is_rolled_out=True),
    "rolled out": Story(60, is_rolled_out=True),
    "restarted": Story(80, lift=0.5, has_broken_week=True),
    "ramp": Story(100, shares=RAMP),
    "three steps": Story(120, lift=0.4, shares=((0, 0.05), (7, 0.2), (21, 0.5)), is_rolled_out=True),
    "upper case": Story(140, lift=0.3, has_upper_case=True),
    "placeholder": Story(160, has_placeholder=True),
    "e-mail": Story(180, lift=0.3, measured_days=60),
    "chosen metrics": Story(200, metrics="Revenue; refunds"),
    "undeclared ramp": Story(220, shares=RAMP, plan_has_ramp=False, cause=("changing_split", 14)),
    "undeclared rollout": Story(240, is_rolled_out=True, plan_has_end=False, cause=("one_way_crossing", LENGTH)),
    "leaky": Story(260, lost_from_variant=0.3, cause=("sample_ratio_mismatch", None)),
    "uneven": Story(290, shares=((0, 0.2),), has_placeholder=True, has_upper_case=True),
    "running": Story(340, lift=0.3, shares=RAMP, plan_has_end=False),
}
_ORDERS = {"table": raw("orders"), "at": "ordered_at"}
METRICS = {
    "bought": _ORDERS | {"type": "conversion", "window_days": 7},
    "revenue": _ORDERS | {"type": "mean", "column": "amount"},
    "basket": _ORDERS | {"type": "ratio", "column": "amount", "window_days": 14},
    "daily": _ORDERS | {"type": "mean", "at": "ordered_on", "column": "amount", "window_days": 7, "covariate_days": 14},
    "refunds": {"type": "mean", "table": raw("refunds"), "unit": "account", "at": "refunded_on"},
    "reviews": {"type": "conversion", "table": raw("reviews"), "at": "written_at"},
}
EDGES = [30, 365]


def inputs(as_of):
    log = {"kind": "exposures", "table": raw("log"), "experiment": "test", "unit": "visitor", "arm": "arm"}
    tenure = {"name": "tenure", "table": raw("people"), "column": "tenure_days", "edges": EDGES}
    identity = {"table": raw("accounts"), "other": "account"}
    rest = {"at": "seen_at", "as_of": str(as_of), "identity": identity, "dimensions": ["platform", tenure]}
    return {"site": log | rest | {"metrics": METRICS}}


def on_day(days):
    return NEW_YEAR + pd.to_timedelta(np.round(np.multiply(days, 86400)), unit="s")


def simulate(random):
    """Return the tables, and for each test its units as they were really assigned."""
    people = pd.DataFrame({"visitor": [str(uuid.UUID(bytes=random.bytes(16))) for _ in range(USERS)]})
    people["tenure_days"] = random.choice([0, 29, 30, 100, 365, 900], USERS)
    appetite = random.gamma(2, 0.5, USERS)
    logs, entrants, extra_orders = [], {}, []
    for name, story in STORIES.items():
        units = people.assign(appetite=appetite).sample(frac=0.5, random_state=random)
        # Keen buyers come first.
        units["day"] = LENGTH * random.random(len(units)) ** (0.3 + units.appetite)
        steps, shares = np.transpose(story.shares)
        units["stratum"] = np.searchsorted(steps, units.day, side="right")
        is_variant = random.random(len(units)) < shares[units.stratum - 1]
        units["arm"] = np.where(is_variant, "variant", "control")
        units["platform"] = random.choice(["iOS", "Web"], len(units))
        units = units[~is_variant | (random.random(len(units)) >= story.lost_from_variant)]
        entrants[name] = units.assign(seen_at=on_day(story.start + units.day))
        rows = _logged(random, story, units)
        logs.append(rows.assign(test=name, seen_at=on_day(story.start + rows.day)))
        helped = units[(units.arm == "variant") & (random.random(len(units)) < story.lift)]
        extra_orders.append(helped.assign(day=story.start + helped.day + random.exponential(0.5, len(helped))))

    buyers = people.sample(12 * USERS, replace=True, weights=appetite, random_state=random)
    orders = pd.concat([buyers.assign(day=random.uniform(0, 365, len(buyers))), *extra_orders], ignore_index=True)
    orders = orders[["visitor"]].assign(ordered_at=on_day(orders.day), amount=random.lognormal(3, 0.5, len(orders)))
    orders["ordered_on"] = orders.ordered_at.dt.date
    # Two visitors can share an account, and the map repeats some of its rows.
    accounts = people[["visitor"]].assign(account=random.integers(0, USERS, USERS))
    refunds = pd.DataFrame({"account": random.integers(0, USERS, 3 * USERS)})
    refunds["refunded_on"] = on_day(random.uniform(0, 365, len(refunds))).date
    reviews = orders.sample(frac=0.2, random_state=random).rename(columns={"ordered_at": "written_at"})
    tables = {
        "log": pd.concat(logs)[["test", "visitor", "arm", "platform", "seen_at"]],
        "orders": orders,
        "people": people,
        "accounts": pd.concat([accounts, accounts.head(500)]),
        "refunds": refunds,
        "reviews": reviews[["written_at"]].assign(visitor=reviews.visitor.mask(random.random(len(reviews)) < 0.8)),
    }
    return tables, entrants


def _logged(random, story, units):
    returning = units.sample(frac=0.4, random_state=random).assign(platform="TV")
    rows = [units, returning.assign(day=random.uniform(returning.day + 0.01, LENGTH + 0.02).clip(None, LENGTH - 1e-4))]
    if story.is_rolled_out:
        rows.append(returning.assign(arm="variant", day=LENGTH + random.exponential(5, len(returning))))
    if story.has_broken_week:
        rows.append(returning.assign(arm="variant", day=random.uniform(-7, -0.01, len(returning))))
    if story.has_placeholder:
        keen = units[units.appetite > 1]
        rows.append(keen.assign(arm="false", platform="TV", day=np.maximum(keen.day - 0.001, 0)))
    rows = pd.concat(rows, ignore_index=True)
    shouts = story.has_upper_case & (rows.arm == "variant") & (random.random(len(rows)) < 0.5)
    return rows.assign(visitor=rows.visitor.mask(shouts, " " + rows.visitor.str.upper()))


def plan():
    """As it comes out of a spreadsheet: dates with slashes, and no-break spaces."""

    def typed(story, days):
        return None if days is None else f"{on_day(story.start + days):%Y/%m/%d}"

    rows = [
        {
            "experiment_id": name.replace(" ", "\u00a0"),
            "arm": arm,
            "share": round(100 * (share if arm == "Variant" else 1 - share)),
            "started_at": typed(story, step),
            "ended_at": typed(story, LENGTH if story.plan_has_end else None),
            "measured_until": typed(story, story.measured_days),
            "primary_metric": "bought",
            "guardrails": "refunds",
            "metrics": story.metrics,
            "accept": "sample_ratio_mismatch" if story.cause else None,
        }
        for name, story in STORIES.items()
        for step, share in (story.shares if story.plan_has_ramp else ((0, 0.5),))
        for arm in ("Control", "Variant")
    ]
    return pd.DataFrame(rows).to_csv(index=False)


def until(tables, time):
    """The tables as they were at that time."""
    times = {"log": "seen_at", "orders": "ordered_at", "refunds": "refunded_on", "reviews": "written_at"}
    return tables | {name: tables[name][pd.to_datetime(tables[name][at]) < time] for name, at in times.items()}


def measure(story, units, tables, metric, as_of):
    """Return the units with the metric's value, which is null where its window is not whole."""
    units = units[units.seen_at <= as_of].reset_index(drop=True)
    end = on_day(story.start + (story.measured_days or LENGTH)) if story.plan_has_end else as_of
    config = METRICS[metric]
    events = tables[config["table"][1]]
    if metric == "refunds":
        owners = units.merge(tables["accounts"]).sort_values(["seen_at", "visitor"]).drop_duplicates("account")
        events = events.merge(owners[["account", "visitor"]])
    origin = units.seen_at.dt.normalize() if config["at"].endswith("_on") else units.seen_at
    joined = units.assign(origin=origin).reset_index().merge(events.assign(one=1), on="visitor")
    time = pd.to_datetime(joined[config["at"]])

    def total(column, first, last):
        return joined[(time >= first) & (time < last)].groupby("index")[column].sum().reindex(units.index, fill_value=0)

    window = config.get("window_days", 0) * DAY
    stop = joined.origin + window if window else end
    value = total(config.get("column", "one"), joined.origin, stop)
    units["value"] = (np.sign(value) if config["type"] == "conversion" else value).where(origin + window <= end)
    if config["type"] == "ratio":
        units["per"] = total("one", joined.origin, stop)
    if "covariate_days" in config:
        units["covariate"] = total("amount", joined.origin - config["covariate_days"] * DAY, joined.origin)
    labels = ["< 30", "30 to 365", ">= 365"]
    return units.assign(tenure=pd.cut(units.tenure_days, [-np.inf, *EDGES, np.inf], right=False, labels=labels))
