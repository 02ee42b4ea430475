"""Checks on what a notebook passes to the entry points."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ab_shrinkage.stats.arrays import LARGEST, Floats
from ab_shrinkage.stats.segments import MOST_SEGMENTS


def aligned(**arguments: Any) -> list[Any]:
    """Put every pandas argument in the order of the first one. The others go by position.

    NumPy would drop both an index and a mask, and then pair the wrong numbers or use hidden ones.
    """
    for name, given in arguments.items():
        if _is_masked(given):
            raise ValueError(f"{name} has masked values. Leave those segments out of every argument, or fill them in.")
    labelled = {name: given for name, given in arguments.items() if _has_labels(given)}
    if not labelled:
        return list(arguments.values())
    (first_name, first), *others = labelled.items()
    for name, given in others:
        if given.ndim != first.ndim or all(map(_is_same_index, first.axes, given.axes)):
            continue
        if "effect" not in labelled or not all(map(_has_same_labels, first.axes, given.axes)):
            raise ValueError(
                f"{name} and {first_name} have different indexes, and cannot be paired. Take every argument from one "
                "frame, or pass .to_numpy() to pair them by position."
            )
        labelled[name] = given.reindex_like(first)
    return list((arguments | labelled).values())


def aligned_pools(effect: Any, standard_error: Any) -> list[Any]:
    """Align two frames, or two lists that have a Series for each pool."""
    are_lists = isinstance(effect, list | tuple) and isinstance(standard_error, list | tuple)
    if are_lists and len(effect) == len(standard_error) and any(map(_has_labels, effect)):
        pools = [aligned(effect=one, standard_error=other) for one, other in zip(effect, standard_error, strict=True)]
        return list(zip(*pools, strict=True))
    return aligned(effect=effect, standard_error=standard_error)


def estimates(effect: ArrayLike, standard_error: ArrayLike, dimensions: int) -> tuple[Floats, Floats]:
    values, errors = _numbers("effect", effect), _numbers("standard_error", standard_error)
    if values.ndim != dimensions or errors.shape not in (values.shape, ()):
        raise ValueError(
            f"effect has shape {values.shape} and standard_error {errors.shape}. "
            f"Give two {dimensions}-dimensional arrays of one shape."
        )
    errors = np.broadcast_to(errors, values.shape)
    return within("effect", values, -LARGEST), within("standard_error", errors, 1 / LARGEST)


def one_each(name: str, given: ArrayLike, segments: int) -> Floats:
    values = _numbers(name, given)
    if values.shape != (segments,):
        raise ValueError(f"{name} has shape {values.shape} for {segments} effects. Give one value for each.")
    return values


def within(name: str, values: Floats, least: float, most: float = LARGEST) -> Floats:
    if values.size and not least <= values.min() <= values.max() <= most:
        at = np.argmin((values >= least) & (values <= most))
        raise ValueError(
            f"{name} is {values.flat[at]} at position {at}, and must lie between {least:g} and {most:g}. "
            "Mend that segment or leave it out."
        )
    return values


def check_size(segments: int) -> None:
    if segments > MOST_SEGMENTS:
        raise ValueError(
            f"A pool has {segments:,} segments, and the limit is {MOST_SEGMENTS:,}. Merge the smallest ones."
        )


def _has_labels(given: Any) -> bool:
    # Not isinstance, which would import pandas.
    return hasattr(given, "reindex_like")


def _is_masked(given: Any) -> bool:
    rows = given if isinstance(given, list | tuple) else [given]
    return any(isinstance(row, np.ma.MaskedArray) and np.ma.is_masked(row) for row in rows)


def _is_same_index(ours: Any, theirs: Any) -> bool:
    return _has_same_levels(ours, theirs) and bool(ours.equals(theirs))


def _has_same_labels(ours: Any, theirs: Any) -> bool:
    is_one_to_one = ours.is_unique and theirs.is_unique and len(ours) == len(theirs)
    return _has_same_levels(ours, theirs) and bool(is_one_to_one and ours.isin(theirs).all())


def _has_same_levels(ours: Any, theirs: Any) -> bool:
    return bool(ours.nlevels == theirs.nlevels == 1 or ours.names == theirs.names)


def _numbers(name: str, given: ArrayLike) -> Floats:
    try:
        return np.asarray(given, float)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} holds something that is not a number ({error}). Give numbers.") from error
