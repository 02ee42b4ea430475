"""dbt looks for adapters under this path."""

from ab_shrinkage.adapters.postgres import Plugin

__all__ = ["Plugin"]
