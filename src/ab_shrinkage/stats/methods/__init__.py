"""The shrinkage methods. Each module here that is not `base` defines one, as `METHOD`."""

import importlib
import pkgutil

from ab_shrinkage.stats.methods.base import Method

NAMES = tuple(module.name for module in pkgutil.iter_modules(__path__) if module.name != "base")


def named(name: str) -> Method:
    if name not in NAMES:
        raise ValueError(f"There is no method {name!r}. Choose one of: {', '.join(NAMES)}.")
    method: Method = importlib.import_module(f"{__name__}.{name}").METHOD
    return method
