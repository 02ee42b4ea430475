"""A comparison within strata, worked out on the units' own rows with none of the package's algebra."""

import numpy as np
import pandas as pd


def compare(units, variant, segment=None):
    """Return the effect, its standard error and the two arms' sizes.

    `units` has the columns arm, stratum and value, and perhaps per, covariate and covariate_per. `segment` marks some
    of its rows. Their weights still come from the whole test.
    """
    defaults = {"per": 1.0, "covariate": 0.0, "covariate_per": 1.0}
    rows = units.assign(inside=True if segment is None else segment)
    rows = rows.assign(**{name: value for name, value in defaults.items() if name not in rows})
    rows = rows[rows.arm.isin(["control", variant]) & rows.value.notna()]
    rows["size"] = rows.groupby(["stratum", "arm"]).value.transform("size")
    share = rows["size"] / rows.groupby("stratum").value.transform("size")
    # Each unit weighs h / p, where p is its arm's share of the stratum, and 1 / h is the sum of 1 / p.
    rows["weight"] = 1 / (1 / share + 1 / (1 - share)) / share
    rows = rows[rows.weight > 0]
    arms = [rows[rows.arm == name] for name in ("control", variant)]
    means, covariate_means = ([_mean(arm, column) for arm in arms] for column in ("value", "covariate"))

    # CUPED fits one slope, to both arms' distances from their shared means.
    values, covariates = (
        pd.concat(_residuals(arm, column, _mean(rows, column)) for arm in arms) for column in ("value", "covariate")
    )
    slope = (values * covariates).sum() / (covariates**2).sum() if covariates.any() else 0
    variance = 0
    for arm, mean, covariate_mean in zip(arms, means, covariate_means, strict=True):
        unexplained = _residuals(arm, "value", mean) - slope * _residuals(arm, "covariate", covariate_mean)
        size = arm.inside.sum()
        variance += (unexplained**2).sum() / (arm.weight * arm.inside * arm.per).sum() ** 2 * size / (size - 1)
    effect = np.diff(means)[0] - slope * np.diff(covariate_means)[0]
    return effect, np.sqrt(variance), *(arm.inside.sum() for arm in arms)


_DENOMINATORS = {"value": "per", "covariate": "covariate_per"}


def _mean(rows, column):
    weight = rows.weight * rows.inside
    return (weight * rows[column]).sum() / (weight * rows[_DENOMINATORS[column]]).sum()


def _residuals(arm, column, mean):
    """Each unit's weighted distance from `mean`, less that of its stratum unless it is alone there."""
    residuals = arm.weight * arm.inside * (arm[column] - mean * arm[_DENOMINATORS[column]])
    in_segment, in_stratum = arm.inside.sum(), arm.groupby("stratum").inside.transform("sum")
    kept_variance = 1 - (in_segment - in_stratum) / (in_segment - 1) / arm["size"]
    centred = (residuals - residuals.groupby(arm.stratum).transform("mean")) / np.sqrt(
        kept_variance.where(kept_variance > 0, 1)
    )
    return centred.where(arm["size"] > 1, residuals)


def regression(units, variant):
    """Return the arm's coefficient in a regression with an effect for each stratum, and its robust standard error."""
    rows = units[units.arm.isin(["control", variant])].dropna(subset="value")
    design = pd.get_dummies(rows.stratum, dtype=float).assign(treated=rows.arm == variant).to_numpy(float)
    influence = np.linalg.pinv(design)
    coefficients = influence @ rows.value.to_numpy(float)
    residuals = rows.value.to_numpy(float) - design @ coefficients
    variance = ((influence[-1] * residuals) ** 2).sum() * len(rows) / (len(rows) - design.shape[1])
    return coefficients[-1], np.sqrt(variance)
