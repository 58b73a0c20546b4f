"""Numba's disk cache, in a folder that cannot go stale, and healing what goes wrong with it."""

import contextlib
import functools
import hashlib
import os
import pickle
import sys
from pathlib import Path
from typing import Any

import numba
from numba.core import caching, serialize, sigutils
from numba.core.registry import cpu_target

_ALSO_HASHED = ("records.py", "jit.py", "compiler.py", "instructions.py", "lanes.py")
_ADVICE = "set NUMBA_CACHE_DIR to a writable folder to keep them"
_said: set[str] = set()


def _say_once(topic: str, text: str) -> None:
    if topic not in _said:
        _said.add(topic)
        print(f"sevens: {text}.", file=sys.stderr)


@functools.cache
def _source_digest(package: str) -> str:
    """A hash of a package's kernel sources.

    Numba checks only the file of the function it loads, so a cached caller would keep an old
    callee from another file. Kernels take constants only from such files and `_ALSO_HASHED`.
    """
    digest = hashlib.sha256(b"" if package == "sevens" else _source_digest("sevens").encode())
    for folder in getattr(sys.modules[package], "__path__", ()):
        for path in sorted(Path(folder).rglob("*.py")):
            source = path.read_bytes()
            if b"@kernel" in source or path.name in _ALSO_HASHED:
                digest.update(source)
    return digest.hexdigest()[:16]


@functools.cache
def _machine_folder() -> Path:
    """One for each CPU and way of compiling, as the nodes of a cluster share a home folder."""
    system, cpu, features = cpu_target.target_context.codegen().magic_tuple()
    settings: Any = numba.config
    build = repr((system, features, numba.__version__, bool(settings.BOUNDSCHECK)))
    try:
        root = os.environ.get("NUMBA_CACHE_DIR") or os.environ.get("XDG_CACHE_HOME")
        root = root or str(Path.home() / ".cache")
    except RuntimeError:  # this user has no home, so nothing can be kept
        root = os.devnull
    name = f"{cpu}-{hashlib.sha256(build.encode()).hexdigest()[:8]}"
    return Path(root).absolute() / "sevens" / name


class _Locator(caching.InTreeCacheLocator):
    """A folder for each module, so for each game's copy of one too. It is made when needed."""

    def __init__(self, function: Any, source_file: str) -> None:
        super().__init__(function, source_file)  # type: ignore[no-untyped-call]
        module = function.__module__
        self._folder = _machine_folder() / _source_digest(module.partition(".")[0]) / module

    @classmethod
    def from_function(cls, function: Any, source_file: str) -> "_Locator":
        return cls(function, source_file)

    def get_cache_path(self) -> str:
        return str(self._folder)


class _CheckedCode(caching.CompileResultCacheImpl):
    """Stores a checksum with the code, as damaged machine code would run all the same."""

    _locator_classes = [_Locator]  # noqa: RUF012 - as Numba declares it

    def reduce(self, compiled: Any) -> tuple[bytes, bytes]:
        code = serialize.dumps(super().reduce(compiled))  # type: ignore[no-untyped-call]
        return hashlib.sha256(code).digest(), code

    def rebuild(self, context: Any, stored: tuple[bytes, bytes]) -> Any:
        checksum, code = stored
        if hashlib.sha256(code).digest() != checksum:
            raise ValueError("the checksum is wrong")
        return super().rebuild(context, pickle.loads(code))  # type: ignore[no-untyped-call]


class KernelCache(caching.FunctionCache):
    """One kernel's cache. Whatever is wrong with it, the kernel is compiled and runs."""

    _impl_class = _CheckedCode

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            compiled = super().load_overload(signature, context)  # type: ignore[no-untyped-call]
        except OSError:  # saving will fail too, and say why
            compiled = None
        except Exception:  # unpickling a damaged file can raise anything
            _say_once("damaged", f"a file in {self.cache_path} is damaged, so it is made again")
            with contextlib.suppress(OSError):
                self.flush()  # type: ignore[no-untyped-call]
            compiled = None
        # Two processes that add signatures to one index at once can swap their code.
        if compiled and compiled.signature.args == sigutils.normalize_signature(signature)[0]:
            return compiled
        _say_once("compiling", "compiling kernels; later runs load them from the cache")
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        try:
            super().save_overload(signature, compiled)  # type: ignore[no-untyped-call]
        except Exception as error:  # a full disk, or a damaged index that could not be replaced
            cause = getattr(error, "strerror", None) or "a damaged file cannot be replaced"
            _say_once(
                "unwritable",
                f"cannot write to {_machine_folder()} ({cause.lower()}), so kernels are compiled "
                f"in every run; {_ADVICE}",
            )
