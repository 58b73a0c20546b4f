"""What policies remember, for each game and seat of a batch."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sevens.engine.records import Flags, Ints

Memory = list[NDArray[Any]]  # each with a row for each decision


class _Kept(NamedTuple):
    arrays: Memory
    deals: Ints  # the deal that each row is from


class Memories:
    """A place is a game's row times the seats, plus a seat."""

    def __init__(self, places: int) -> None:
        self._places = places
        self._kept: dict[object, _Kept] = {}

    def recall(self, owner: object, places: Ints, deals: Ints, memory: Memory) -> Flags:
        """Overwrite the rows of `memory` that it has kept in these deals, and say which."""
        if owner not in self._kept:
            return np.zeros(len(places), bool)
        kept = self._kept[owner]
        known: Flags = kept.deals[places] == deals
        for array, stored in zip(memory, kept.arrays, strict=True):
            array[known] = stored[places[known]]
        return known

    def keep(self, owner: object, places: Ints, deals: Ints, memory: Memory) -> None:
        if owner not in self._kept:
            arrays = [np.zeros((self._places, *each.shape[1:]), each.dtype) for each in memory]
            self._kept[owner] = _Kept(arrays, np.full(self._places, -1))
        kept = self._kept[owner]
        kept.deals[places] = deals
        for array, stored in zip(memory, kept.arrays, strict=True):
            stored[places] = array

    def copy(self, sources: Ints, targets: Ints) -> None:
        """Give some places what others now hold."""
        for kept in self._kept.values():
            for array in (*kept.arrays, kept.deals):
                array[targets] = array[sources]

    def grow(self, places: int) -> None:
        if places <= self._places:
            return
        more, self._places = places - self._places, places
        for owner, (arrays, deals) in self._kept.items():
            grown = [np.pad(each, [(0, more)] + [(0, 0)] * (each.ndim - 1)) for each in arrays]
            self._kept[owner] = _Kept(grown, np.pad(deals, (0, more), constant_values=-1))

    def forget(self, lost: Flags, deals: Ints) -> None:
        """Drop the places that are lost, and any owner who then has none in these deals."""
        for owner, kept in list(self._kept.items()):
            kept.deals[lost] = -1
            if not (kept.deals == deals).any():
                del self._kept[owner]
