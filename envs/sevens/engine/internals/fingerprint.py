"""A hash of all that a kernel's machine code depends on.

Numba's own cache looks only at the file of the function that it loads, so it would keep an old
callee or constant from another file. This follows the names that the bytecode uses, wherever they
lead. So an edit recompiles only the kernels that can reach it, and a comment none.
"""

import enum
import hashlib
from collections.abc import Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

_PRINTABLE = (bool, int, float, complex, str, bytes, np.generic, np.dtype, enum.Enum)
_VERSIONED = ("builtins", "math", "numba", "numpy")  # the cache's folder is named by their versions


def fingerprint(function: Any) -> str:
    return hashlib.sha256(repr(list(_parts(function, (), {}))).encode()).hexdigest()[:16]


def _parts(value: Any, names: tuple[str, ...], seen: dict[object, int]) -> Iterator[object]:
    """`names` are those that the code uses, of which some may be a module's attributes."""
    value = getattr(value, "__dict__", {}).get("py_func", value)  # from Numba's wrapper
    if isinstance(value, _PRINTABLE):
        yield repr(value)
    elif isinstance(value, np.ndarray):
        yield str(value.dtype), value.shape, hashlib.sha256(value.tobytes()).hexdigest()
    elif isinstance(value, frozenset):
        yield sorted(map(repr, value))
    elif isinstance(value, tuple):
        yield getattr(value, "_fields", None), [list(_parts(item, names, seen)) for item in value]
    elif isinstance(value, CodeType):
        yield value.co_code, value.co_names, value.co_varnames
        yield from _parts(value.co_consts, names, seen)
    elif not isinstance(value, FunctionType | ModuleType) or _package(value) in _VERSIONED:
        yield getattr(value, "__name__", type(value).__name__), getattr(value, "_fields", None)
        if isinstance(value, enum.EnumType):
            yield repr(dict(value.__members__))
    elif (key := value if isinstance(value, FunctionType) else (value, names)) in seen:
        yield seen[key]
    else:
        seen[key] = len(seen)
        if isinstance(value, FunctionType):
            names = tuple(_names(value.__code__))
            cells = tuple(cell.cell_contents for cell in value.__closure__ or ())
            yield from _parts((value.__code__, value.__defaults__, cells), names, seen)
        scope = value.__globals__ if isinstance(value, FunctionType) else vars(value)
        for name in filter(scope.__contains__, names):
            yield name
            yield from _parts(scope[name], names, seen)


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


def _package(value: FunctionType | ModuleType) -> str:
    module = value.__module__ if isinstance(value, FunctionType) else value.__name__
    return str(module).partition(".")[0]
