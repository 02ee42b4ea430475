"""Simulated tests in which one segment is harmed, and the effect in the rest is exactly zero."""

import numpy as np
import pandas as pd

from support.project import raw

UNITS, SEGMENTS = 4000, 5
RATIO = {"type": "ratio", "column": "value", "per": "orders"}
MEAN = {"type": "mean", "column": "value"}


def _units(random, tests):
    """The levels differ by many times the noise, and segment 0 is the harmed one."""
    size = tests * UNITS
    rows = pd.DataFrame({"test": np.arange(tests).repeat(UNITS), "segment": random.integers(0, SEGMENTS, size)})
    return rows.assign(
        is_variant=random.random(size) < 0.5,
        level=np.array([70, 10, 10, 20, 30])[rows.segment] + random.normal(0, 4, size),
        orders=1,
    )


def _baskets(random, tests):
    rows = _units(random, tests)
    return rows.assign(orders=random.geometric(0.3, len(rows)) - 1)


def _with_history(random, tests):
    rows = _baskets(random, tests)
    rows["earlier_orders"] = rows.orders
    return rows.assign(earlier=rows.orders * random.normal(rows.level, 1))


def _in_strata(random, tests):
    rows = _baskets(random, tests)
    rows["is_early"] = random.random(len(rows)) < np.where(rows.segment == 0, 0.8, 0.3)
    is_variant = random.random(len(rows)) < np.where(rows.is_early, 0.2, 0.5)
    return rows.assign(is_variant=is_variant, level=rows.level + 5 * rows.is_early)


def _in_clusters(random, tests, size, stays):
    """A unit is in its cluster's own segment with the chance `stays`, and otherwise in any."""
    rows = _units(random, tests)
    cluster = np.arange(len(rows)) // size
    first = cluster * size
    segment = np.where(random.random(len(rows)) < stays, rows.segment.to_numpy()[first], rows.segment)
    level = np.where(segment == 0, 70, 10) + random.normal(0, 4, len(rows)) + random.normal(0, 4, len(rows))[cluster]
    return rows.assign(cluster=cluster, segment=segment, is_variant=rows.is_variant.to_numpy()[first], level=level)


def calibration(project, random, tests=400):
    """Return the spread of the rest's effect over its stated standard error, and how often it is wrongly shipped."""
    with_history = RATIO | {"covariate": "earlier", "covariate_per": "earlier_orders"}
    clustered = {"cluster": "cluster"}
    designs = {
        "mean": (_units(random, tests), MEAN, {}),
        "ratio": (_baskets(random, tests), RATIO, {}),
        "ratio_with_covariate": (_with_history(random, tests), with_history, {}),
        "ratio_in_strata": (_in_strata(random, tests), RATIO, {"strata": "is_early"}),
        "households": (_in_clusters(random, tests, size=4, stays=0.9), MEAN, clustered),
        "stores": (_in_clusters(random, tests, size=40, stays=0), MEAN, clustered),
    }
    inputs = {}
    for name, (rows, metric, settings) in designs.items():
        is_harmed = rows.is_variant & (rows.segment == 0)
        rows = rows.assign(
            test=f"{name}/" + rows.test.astype(str),
            arm=np.where(rows.is_variant, "variant", "control"),
            value=rows.orders * (rows.level - 10 * is_harmed),
        )
        project.load(**{name: rows})
        columns = {"experiment": "test", "arm": "arm", "dimensions": ["segment"], "metrics": {name: metric}}
        inputs[name] = {"kind": "units", "table": raw(name)} | columns | settings
    # One test in a thousand has a mismatch by chance.
    project.build(inputs, severity={"sample_ratio_mismatch": "warn"})
    scores = f"select metric, gap / gap_se as z from {project.schema}.int_shrinkage__rests"
    rests = project.engine.query(project, scores).to_pandas().groupby("metric").z
    decisions = project.table("decisions")
    ships = decisions.decision.isin(["ship", "ship_except"]).groupby(decisions.primary_metric).mean()
    return pd.DataFrame({"rests": rests.count(), "mean_z": rests.mean(), "spread_over_se": rests.std(), "ships": ships})
