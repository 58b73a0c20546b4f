"""Compile kernels with Numba."""

import hashlib
import importlib.util
import sys
import threading
from collections.abc import Callable
from types import ModuleType
from typing import Any, TypeVar, cast

import numba
from numba.core.compiler import Compiler

from sevens.engine.cache import KernelCache
from sevens.engine.compiler import GameCompiler
from sevens.engine.records import Records

Function = TypeVar("Function", bound=Callable[..., Any])

_numba: Any = numba  # its config and decorators carry no usable types
COMPILED: bool = not _numba.config.DISABLE_JIT
# Kernels that check their bounds are for tests, which want them compiled soon and not run fast.
FOR_SPEED: bool = COMPILED and not _numba.config.BOUNDSCHECK
_FOR_GAME = "__for__"
_lock = threading.RLock()


def _compile(function: Function, *, allocates: bool = False) -> Function:
    of_a_game = function.__module__.startswith("sevens.")
    compiled = _numba.njit(
        nogil=True,
        error_model="numpy",
        no_cfunc_wrapper=True,
        forceinline=of_a_game and FOR_SPEED,
        pipeline_class=GameCompiler if of_a_game else Compiler,
        _nrt=allocates,
    )(function)
    if COMPILED:
        # Where `cache=True` would put Numba's own.
        compiled._cache = KernelCache(function)  # type: ignore[no-untyped-call]
    return cast(Function, compiled)


def kernel(function: Function) -> Function:
    """Compile a function that creates no arrays.

    It then needs no reference counts, which threads that share an array would fight over.
    One in the `sevens` package is copied into its callers, and must keep to `compiler.py`'s rules.
    """
    return _compile(function)


def kernel_with_arrays(function: Function) -> Function:
    """Compile a function that creates or returns arrays."""
    return _compile(function, allocates=True)


def specialise(template: str, game: Any) -> Any:
    """A copy of the kernel module `template` in which `bound_game` is `game`.

    Passing a game's kernels as arguments or in closures would miss the cache in every process.
    """
    name = template + _FOR_GAME + game.__name__.replace(".", "__")
    with _lock:
        if name not in sys.modules:
            found = importlib.util.find_spec(template)
            assert found is not None
            spec = importlib.util.spec_from_file_location(name, found.origin)
            assert spec is not None
            assert spec.loader is not None
            sys.modules[name] = importlib.util.module_from_spec(spec)
            spec.loader.exec_module(sys.modules[name])
        return sys.modules[name]


def with_fixed_rules(game: Any, rules: Records) -> Any:
    """A game for `specialise` whose kernels are compiled with one set of rules as constants."""
    name = f"{game.__name__}_{hashlib.sha256(rules.tobytes()).hexdigest()[:16]}"
    fixed = ModuleType(name)
    vars(fixed).update({key: getattr(game, key) for key in game.__all__}, FIXED_RULES=rules)
    return sys.modules.setdefault(name, fixed)


def bound_game(module: str) -> Any:
    """The game that this copy of a template was made for; None in the template itself."""
    return sys.modules.get(module.partition(_FOR_GAME)[2].replace("__", "."))
