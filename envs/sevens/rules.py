"""A released import path."""

from sevens.core.rules import Rules, _unpickle

__all__ = ["Rules", "_unpickle"]
