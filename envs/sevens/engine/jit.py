"""Compile kernels with Numba, into a cache that cannot go stale."""

import functools
import hashlib
import importlib.util
import os
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.core.compiler import Compiler

from sevens.engine.compiler import GameCompiler
from sevens.engine.records import Records

Function = TypeVar("Function", bound=Callable[..., Any])

_numba: Any = numba  # its config and decorators carry no usable types
COMPILED: bool = not _numba.config.DISABLE_JIT
# Kernels that check their bounds are for tests, which want them compiled soon and not run fast.
FOR_SPEED: bool = COMPILED and not _numba.config.BOUNDSCHECK
_FOR_GAME = "__for__"
_ALSO_HASHED = ("records.py", "compiler.py", "instructions.py", "lanes.py")
_lock = threading.RLock()


@functools.cache
def _source_digest(package: str) -> str:
    """A hash of a package's kernel sources.

    Numba checks only the file of the function it loads, so a cached caller would keep an old
    callee from another file. Kernels take constants only from such files and `records.py`.
    """
    digest = hashlib.sha256(b"" if package == "sevens" else _source_digest("sevens").encode())
    for folder in getattr(sys.modules[package], "__path__", ()):
        for path in sorted(Path(folder).rglob("*.py")):
            source = path.read_bytes()
            if b"@kernel" in source or path.name in _ALSO_HASHED:
                digest.update(source)
    return digest.hexdigest()[:16]


def _cache_folder(module: str) -> Path | None:
    """Where a module's kernels are cached, or None if that cannot be written."""
    # Two processes that add different signatures to one cache index can swap their code, so
    # each game's copy of a module has a folder of its own, as has each way of compiling.
    template, _, game = module.partition(_FOR_GAME)
    checked = "" if FOR_SPEED else "-boundscheck"
    try:
        root = os.environ.get("NUMBA_CACHE_DIR") or os.environ.get("XDG_CACHE_HOME")
        folder = Path(root or Path.home() / ".cache") / "sevens"
        folder = folder / (_source_digest(template.partition(".")[0]) + checked) / game
        folder.mkdir(parents=True, exist_ok=True)
    except (OSError, RuntimeError):
        return None
    return folder if os.access(folder, os.W_OK) else None


def _compile(function: Function, *, allocates: bool = False) -> Function:
    of_a_game = function.__module__.startswith("sevens.")
    folder = _cache_folder(function.__module__)
    with _lock:
        users_folder, _numba.config.CACHE_DIR = _numba.config.CACHE_DIR, str(folder)
        try:
            compiled = _numba.njit(
                cache=folder is not None,
                nogil=True,
                error_model="numpy",
                no_cfunc_wrapper=True,
                forceinline=of_a_game and FOR_SPEED,
                pipeline_class=GameCompiler if of_a_game else Compiler,
                _nrt=allocates,
            )(function)
        finally:
            _numba.config.CACHE_DIR = users_folder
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


class _CompileNotice(event.Listener):
    """Explains the one slow start."""

    said = False

    def on_start(self, event: Any) -> None:
        module = event.data["dispatcher"].py_func.__module__ or ""
        if not self.said and module.startswith(("sevens.", "sevens_agents.")):
            self.said = True
            advice = "later runs load them from the cache"
            if not _cache_folder(module):
                advice = "set NUMBA_CACHE_DIR to a writable folder to keep them"
            print(f"sevens: compiling kernels; {advice}.", file=sys.stderr)

    def on_end(self, event: Any) -> None:
        pass


cast(Any, event).register("numba:compile", _CompileNotice())
