"""The table of named fields from which an observation, its space and its docs are made."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from sevens.engine.records import Floats, Ints, Record


class Field(NamedTuple):
    name: str
    size: int
    meaning: str
    low: float = 0.0
    high: float = 1.0


class Outcomes(NamedTuple):
    """Which actions lead to the same result, so that a network need learn its worth only once."""

    field: str  # a one-hot field
    table: Ints  # a number for the outcome, by that field's value and by action


class Layout:
    """Where each field lies in the flat observation. A field of size 0 is absent."""

    def __init__(self, fields: Iterable[Field]) -> None:
        self.fields = tuple(field for field in fields if field.size)
        self.slices: dict[str, slice] = {}
        self.size = 0
        for field in self.fields:
            self.slices[field.name] = slice(self.size, self.size + field.size)
            self.size += field.size

    def bounds(self) -> tuple[Floats, Floats]:
        sizes = [field.size for field in self.fields]
        low = np.repeat([field.low for field in self.fields], sizes)
        high = np.repeat([field.high for field in self.fields], sizes)
        return low.astype(np.float32), high.astype(np.float32)

    def write_offsets(self, offsets: Record) -> None:
        """Tell the kernels where each field starts."""
        for name, place in self.slices.items():
            offsets[name] = place.start
