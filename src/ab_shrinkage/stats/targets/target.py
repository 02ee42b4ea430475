"""What the sources of a target add up to, and the residuals that they leave for a method."""

from dataclasses import dataclass, replace

import numpy as np

from ab_shrinkage.stats.arrays import Codes, Flags, Floats
from ab_shrinkage.stats.segments import Rows, Segments

# A source leaves at least the rest of a segment's noise to the method.
MOST_LEVERAGE = 0.9


@dataclass(frozen=True)
class Tendency(Rows):
    """What all of a segment's tests say of it, for people to read: multiplier * topline + extra. NaN if nothing."""

    tests: Floats
    multiplier: Floats
    multiplier_se: Floats
    extra: Floats
    extra_se: Floats


@dataclass(frozen=True)
class Target(Rows):
    """A segment's true effect is scale * (the pool's centre + shift + what the method finds)."""

    # The segment's part of the topline. A pool's shares add up to one, and so do its shares times its scales.
    share: Floats
    scale: Floats
    scale_variance: Floats
    shift: Floats
    # How far the target may be off, as a variance at a scale of one, where it comes from other segments or tests.
    doubt: Floats
    # The weight of the segment's own result in its shift, where it helped to fit that.
    leverage: Floats
    # The pool's centre is moved until its shrunk effects add up to about the topline.
    is_anchored: Flags
    # The effects are log ratios.
    is_relative: Flags
    tendency: Tendency | None = None

    @classmethod
    def plain(cls, share: Floats, is_relative: Flags) -> "Target":
        """The pool's mean, for every segment."""
        return cls(
            share,
            scale=np.ones_like(share),
            scale_variance=np.zeros_like(share),
            shift=np.zeros_like(share),
            doubt=np.zeros_like(share),
            leverage=np.zeros_like(share),
            is_anchored=np.zeros(share.size, bool),
            is_relative=is_relative,
        )

    def is_plain(self) -> Flags:
        is_plain: Flags = (self.scale == 1) & (self.shift == 0) & (self.doubt == 0) & (self.leverage == 0)
        return is_plain

    def shifted(self, rows: Codes, shift: Floats, doubt: Floats | float = 0, leverage: Floats | float = 0) -> "Target":
        """Return a copy with one more source added to some rows."""
        moved = replace(self, shift=self.shift.copy(), doubt=self.doubt.copy(), leverage=self.leverage.copy())
        moved.shift[rows] += shift
        moved.doubt[rows] += doubt
        moved.leverage[rows] += leverage * (1 - self.leverage[rows])
        return moved

    def residuals(self, segments: Segments) -> Segments:
        """Doubt makes a residual noisier. Leverage makes it quieter, since the shift has followed the noise."""
        noise = (segments.variance / self.scale**2 + self.doubt) * (1 - self.leverage)
        return replace(segments, effect=segments.effect / self.scale - self.shift, variance=noise)
