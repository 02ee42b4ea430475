"""dbt looks for adapters under this path."""

from ab_shrinkage.adapters.spark import Plugin

__all__ = ["Plugin"]
