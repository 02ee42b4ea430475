"""What the tables' codes are called on the page. Where there is a tone, it is the name of a CSS class."""

from collections.abc import Iterable
from typing import NamedTuple


class Badge(NamedTuple):
    label: str
    tone: str


DECISIONS = {
    "ship": Badge("Ship", "good"),
    "ship_except": Badge("Ship with exceptions", "good"),
    "do_not_ship": Badge("Do not ship", "bad"),
    "keep_running": Badge("Keep running", "plain"),
    "no_clear_effect": Badge("No clear win", "plain"),
    "untrusted": Badge("Do not act on it", "bad"),
    "not_analysed": Badge("Not analysed", "care"),
}
STATES = {"running": Badge("Running", "care"), "finished": Badge("Finished", "plain")}
TRUST = {
    "trusted": Badge("Trusted", "good"),
    "sound_split": Badge("Split is sound", "plain"),
    "care": Badge("Read with care", "care"),
    "unchecked": Badge("Not checked", "care"),
    "failed": Badge("Fails a check", "bad"),
    "untrusted": Badge("Not trusted", "bad"),
}
ROLES = {"primary": "primary metric", "guardrail": "guardrail"}
SEGMENT_VERDICTS = {
    "better": Badge("▲ Better", "good"),
    "worse": Badge("▼ Worse", "bad"),
    "follows_overall": Badge("Follows the overall result", "plain"),
    "unclear": Badge("Unclear", "plain"),
    "untrusted": Badge("Not trusted", "plain"),
}
_STATUSES = {
    "one_arm": "only one arm has units",
    "no_units": "no units",
    "one_unit": "only one unit in an arm",
    "few_units": "too few units to test",
    "no_variation": "no variation",
    "no_variance": "no variance given",
    "no_mean": "no mean",
    "no_effect": "no effect given",
    "no_control": "no control",
    "mean_not_positive": "no lift from a mean of zero or less",
    "control_near_zero": "no lift from a control so near zero",
    "one_segment": "the only segment",
    "no_python": "not shrunk",
}


def status(code: str) -> str:
    return _STATUSES.get(code, "impossible input")


def as_list(labels: Iterable[str]) -> str:
    """A label with a comma of its own is quoted, so that it does not read as two."""
    return ", ".join(f'"{label}"' if "," in label else label for label in labels)
