"""How far a significant raw result can mislead. NaN stays NaN."""

import numpy as np
from scipy import special

from ab_shrinkage.stats.arrays import Floats


def type_m_ratio(effect: Floats, se: Floats, confidence: float) -> Floats:
    """Return how many times a significant result would exaggerate, if `effect` is true (Gelman and Carlin, 2014)."""
    critical, signal = special.ndtri((1 + confidence) / 2), np.abs(effect) / se
    right, wrong = special.ndtr(signal - critical), special.ndtr(-signal - critical)
    edges = (np.exp(-((critical - signal) ** 2) / 2) + np.exp(-((critical + signal) ** 2) / 2)) / np.sqrt(2 * np.pi)
    expected_size = (signal * (right - wrong) + edges) / (right + wrong)
    # No effect can be exaggerated by a ratio.
    ratio: Floats = expected_size / np.where(signal > 1e-9, signal, np.nan)
    return ratio
