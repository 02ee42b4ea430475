"""Array types and the few array helpers that the statistics share."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Codes = NDArray[np.intp]
Flags = NDArray[np.bool_]
Columns = dict[str, Floats]

# Beyond this magnitude, or its inverse, a cubed weight overflows.
LARGEST = 1e40


def total(values: Floats) -> Floats:
    """Sum over the first axis."""
    result: Floats = np.add.reduce(values)
    return result


def dot(left: Floats, right: Floats) -> Floats:
    """Sum of products over the first axis, with no array in between."""
    result: Floats = np.einsum("i...,i...->...", left, right)
    return result


def normalised(log_weight: Floats) -> Floats:
    """Turn log weights into weights that sum to one over the first axis."""
    weight: Floats = np.exp(log_weight - log_weight.max(axis=0))
    return weight / total(weight)


def log_total(log_values: Floats) -> Floats:
    """Return the log of the sum over the first axis. SciPy's logsumexp takes about four times as long."""
    top = log_values.max(axis=0)
    result: Floats = top + np.log(total(np.exp(log_values - top)))
    return result


def group_sum(values: Floats, group: Codes) -> Floats:
    """Give each row the sum over its group."""
    return np.bincount(group, values).astype(float, copy=False)[group]


def dense_codes(*keys: Codes) -> Codes:
    """Number the distinct combinations of non-negative keys from 0, in sorted order."""
    combined = np.zeros(keys[0].size, np.intp)
    for key in keys:
        width = int(key.max(initial=0)) + 1
        if int(combined.max(initial=0)) * width > 2**61:
            combined = dense_codes(combined)
        combined = combined * width + key
    return np.unique(combined, return_inverse=True)[1]


def group_mean(values: Floats, weight: Floats, group: Codes) -> Floats:
    """Give each row the weighted mean of its group."""
    return group_sum(weight * values, group) / group_sum(weight, group)


def group_any(holds: ArrayLike, group: Codes) -> Flags:
    """Tell each row whether any row of its group holds."""
    return group_sum(np.asarray(holds, float), group) > 0
