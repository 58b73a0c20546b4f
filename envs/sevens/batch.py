"""A released import path."""

from sevens.core.batch import Batch, Step, new_batch

__all__ = ["Batch", "Step", "new_batch"]
