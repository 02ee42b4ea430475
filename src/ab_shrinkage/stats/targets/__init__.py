"""Where each segment is expected to lie before its own result counts. The method then shrinks what is left.

Each source is one module. Baselines set a segment's scale, and the others each shift it. A source sees only what
those before it have left unexplained, so nothing is counted twice.
"""

from ab_shrinkage.stats.segments import Segments
from ab_shrinkage.stats.targets import baselines, history, margins, order
from ab_shrinkage.stats.targets.restore import restore
from ab_shrinkage.stats.targets.target import Target, Tendency

__all__ = ["Target", "Tendency", "find", "restore"]


def find(segments: Segments, *, learns: bool) -> Target:
    """Combine every source that `segments` has. With `learns`, a metric's pools also inform each other."""
    target = baselines.scaled_target(segments, learns=learns)
    if learns:
        target = history.with_tendencies(target, segments)
    target = order.with_neighbours(target, segments, learns=learns)
    return margins.with_main_effects(target, segments)
