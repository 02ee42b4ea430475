"""A/A tests from unit rows, whose segments are many or small."""

import numpy as np
import pandas as pd

from support.project import raw

METRICS = {
    "conversion": {"type": "conversion", "column": "bought"},
    "sparse revenue": {"type": "mean", "column": "revenue"},
    "skewed mean": {"type": "mean", "column": "minutes"},
    "ratio": {"type": "ratio", "column": "revenue", "per": "orders"},
    "ratio, relative": {"type": "ratio", "column": "clicks", "per": "views", "scale": "relative"},
    "CUPED": {"type": "mean", "column": "revenue", "covariate": "before"},
}
# The units in each segment.
SHAPES = {
    "5 of 600": np.full(5, 600),
    "100 with a long tail": np.ceil(1500 * np.arange(1, 101) ** -1.3).astype(int),
    "2,000 of 1 to 3": np.resize([1, 2, 3], 2000),
}
# In a ramp, the first third of the units has the stated split, and the rest an even one.
DESIGNS = {"units": {}, "clusters": {"cluster": "household"}, "ramp": {"strata": "phase"}}


def _units(random, tests, sizes, control_share, design):
    test = np.arange(tests).repeat(sizes.sum())
    segment = np.tile(np.arange(sizes.size).repeat(sizes), tests)
    # Households have two members on average, who act alike and mostly share a segment.
    starts_household = (random.random(test.size) < (0.5 if design == "clusters" else 1)) | (
        np.diff(test, prepend=-1) > 0
    )
    household = starts_household.cumsum() - 1
    phase = random.random(test.size) < (2 / 3 if design == "ramp" else 0)
    is_variant = random.random(test.size)[household] > np.where(phase, 0.5, control_share)
    appetite = random.gamma(2, 0.5, test.size)[household] * np.where(phase, 0.7, 1)
    orders, views = random.poisson(0.3 * appetite), np.ceil(random.lognormal(1, 1, test.size)).astype(int)
    return pd.DataFrame(
        {
            "test": test,
            "segment": segment,
            "household": household,
            "phase": phase,
            "is_variant": is_variant,
            "bought": orders > 0,
            "orders": orders,
            "revenue": orders * random.lognormal(3, 0.8, test.size),
            "before": random.poisson(2 * appetite),
            "minutes": appetite * random.lognormal(0, 0.8, test.size),
            "views": views,
            "clicks": random.binomial(views, np.minimum(0.1 * appetite, 1)),
        }
    )


def q_rejections(project, random, shape, design, control_share, tests=200):
    """Return how often Q rejects at 5%, for each type of metric."""
    spec = {"kind": "units", "table": raw("units"), "experiment": "test", "arm": "is_variant", "control": "false"}
    spec |= DESIGNS[design] | {"dimensions": ["segment"], "metrics": METRICS}
    project.load(units=_units(random, tests, SHAPES[shape], control_share, design)).build({"aa": spec})
    pools = project.table("pools")
    pools = pools.dropna(subset="q")
    assert set(pools.metric) == set(METRICS)
    return (pools.q_p_value < 0.05).groupby(pools.metric).mean()


def all_q_rejections(project, random):
    return pd.DataFrame(
        {
            (shape, design, control_share): q_rejections(
                project, random, shape, design, control_share, tests=60 if len(sizes) > 1000 else 400
            )
            for shape, sizes in SHAPES.items()
            for design in DESIGNS
            for control_share in (0.5, 0.9)
        }
    ).T
