"""Compile kernels with Numba."""

import importlib
import importlib.util
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

from sevens.engine.internals.compiler import attach_callee, entry_point

Function = TypeVar("Function", bound=Callable[..., Any])

COMPILED: bool = not cast(Any, numba).config.DISABLE_JIT


def kernel(function: Function) -> Function:
    """Mark a function as one that the engine may compile, with Numba, into its loops.

    Called from Python it is still plain Python, so it can be tested and debugged as such. Compiled,
    it means the same, but that integers wrap at their width and indexes are not checked.

    Args:
        function: One that uses numbers, tuples, NumPy arrays, records and other kernels.

    Returns:
        The same function.
    """
    if COMPILED and not hasattr(function, "_numba_type_"):
        attach_callee(function)
    return function


def compiled(function: Function) -> Function:
    """Compile a function for Python to call, with the kernels that it calls inside it."""
    return cast(Function, entry_point(function)) if COMPILED else function


def compiled_with_arrays(function: Function) -> Function:
    """`compiled`, for a function that creates or returns arrays."""
    return cast(Function, entry_point(function, _nrt=True)) if COMPILED else function


def specialise(template: str, **names: object) -> Any:
    """A new copy of a module of kernels, in which these names are globals.

    Numba inlines a global function, and cannot inline or cache one that is passed as an argument.
    """
    spec = importlib.import_module(template).__spec__
    assert spec is not None
    assert spec.loader is not None
    module = importlib.util.module_from_spec(spec)
    vars(module).update(names)
    spec.loader.exec_module(module)
    return module
