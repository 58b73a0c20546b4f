"""Records for Python to read. `np.record` spends half of a view's time on finding its fields."""

import functools
import operator
from typing import Any

import numpy as np

from sevens.engine.records import Item, Records, as_records


def quick_record(record: Item) -> Item:
    """The same bytes, as a record whose fields are properties."""
    quick: Item = quick_records(as_records(np.asarray(record).reshape(1)))[0]
    return quick


def quick_records(records: Records[Item]) -> Records[Item]:
    array = np.asarray(records)
    return as_records(array.view(_quick_type(array.dtype)))


@functools.cache
def _quick_type(dtype: np.dtype[Any]) -> np.dtype[Any]:
    if dtype.subdtype:
        return np.dtype((_quick_type(dtype.base), dtype.shape))
    if not (fields := dtype.fields):
        return dtype
    layout: Any = {
        "names": list(fields),
        "formats": [_quick_type(field[0]) for field in fields.values()],
        "offsets": [field[1] for field in fields.values()],
        "itemsize": dtype.itemsize,
    }
    record = type("record", (np.void,), {name: _field(name) for name in fields})
    return np.dtype((record, np.dtype(layout, align=True)))


def _field(name: str) -> property:
    return property(operator.itemgetter(name), lambda self, value: self.__setitem__(name, value))
