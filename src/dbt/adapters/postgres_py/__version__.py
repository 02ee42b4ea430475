from ab_shrinkage import __version__ as version

__all__ = ["version"]
