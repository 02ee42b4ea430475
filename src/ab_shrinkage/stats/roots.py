"""One root finder for many equations at once."""

from collections.abc import Callable, Sequence

import numpy as np

from ab_shrinkage.stats.arrays import Floats

_MOST_STEPS = 300


def solve(
    function: Callable[..., tuple[Floats, Floats]],
    data: Sequence[Floats],
    *,
    low: Floats,
    high: Floats,
    start: Floats,
    scale: Floats,
    last_step: float = 1e-6,
) -> Floats:
    """Find where each function falls through zero, by Newton steps kept inside a bracket.

    SciPy's elementwise solver takes no derivative, and needs about three times the evaluations.

    Args:
        function: Takes x and `data`, and returns the value and its slope.
        data: Arrays whose last axis has one entry per equation.
        low: Where the value is positive.
        high: Where it is not.
        start: The first guess.
        scale: Steps are measured relative to |x| + scale.
        last_step: A Newton step this small ends the search. The error left is about its square.
    """
    root = start.copy()
    active = np.arange(root.size)
    x = start
    for _ in range(_MOST_STEPS):
        with np.errstate(all="ignore"):
            value, slope = function(x, *data)
            guess = x - value / slope
        low, high = np.where(value > 0, x, low), np.where(value > 0, high, x)
        size = np.abs(x) + scale
        arrived = np.abs(guess - x) <= last_step * size
        x = np.where(arrived | ((guess > low) & (guess < high)), guess, (low + high) / 2)
        root[active] = x
        going = ~arrived & (high - low > last_step**2 * size)
        if not going.any():
            break
        if not going.all():
            active = active[going]
            x, low, high, scale = (array[going] for array in (x, low, high, scale))
            data = [array.compress(going, axis=-1) for array in data]
    return root
