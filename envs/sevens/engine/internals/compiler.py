"""Numba's stock pipeline, without the work that it would repeat.

Numba optimises every function and makes machine code of it, and then does both again inside each
caller. Here a callee stops at unoptimised LLVM IR, and only an entry point is taken further.
"""

import gc
import re
from typing import Any

import numba
from numba import types
from numba.core import ir
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.compiler_machinery import AnalysisPass, register_pass
from numba.core.errors import NumbaError
from numba.core.registry import CPUDispatcher
from numba.core.typed_passes import IRLegalization

from sevens.engine.internals.cache import KernelCache
from sevens.engine.internals.fingerprint import fingerprint
from sevens.errors import SevensError


@register_pass(mutates_CFG=False, analysis_only=False)
class _UnsignedIndexes(AnalysisPass):
    """For the kernels in `sevens`, leaves out the test for a negative index. `cards[-1]` works."""

    _name = "sevens_unsigned_indexes"

    def __init__(self) -> None:
        super().__init__()  # type: ignore[no-untyped-call]

    def run_pass(self, state: Any) -> bool:
        for node, call in list(state.calltypes.items()):
            if isinstance(node, ir.SetItem) or getattr(node, "op", None) == "getitem":
                array, index, *value = call.args
                if isinstance(array, types.Array):
                    del state.calltypes[node]  # it refuses to overwrite
                    state.calltypes[node] = call.replace(args=(array, _unsigned(index), *value))
        return True


def _unsigned(index: Any) -> Any:
    if isinstance(index, types.BaseTuple):
        return types.Tuple([_unsigned(part) for part in index.types])  # type: ignore[attr-defined]
    return types.uintp if isinstance(index, types.Integer) else index


class _Library(JITCodeLibrary):
    def _optimize_functions(self, ll_module: Any) -> None:
        ll_module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)


class _CalleeLibrary(_Library):
    def _optimize_final_module(self) -> None:
        """Left to the entry point."""

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _Compiler(Compiler):
    library_class: Any = _Library

    def define_pipelines(self) -> list[Any]:
        (pipeline,) = super().define_pipelines()  # type: ignore[no-untyped-call]
        if str(self.state.func_id.func.__module__).startswith("sevens."):
            pipeline.add_pass_after(_UnsignedIndexes, IRLegalization)
            pipeline.finalize()
        return [pipeline]

    def compile_extra(self, func: Any) -> Any:
        self.state.library = self.library_class(self.state.targetctx.codegen(), func.__name__)
        self.state.library.enable_object_caching()
        # Code that two processes cached can meet in a third, so its symbols must say what they are.
        name, collecting = func.__qualname__, gc.isenabled()
        func.__qualname__ = f"{name}_{fingerprint(func)}"
        gc.disable()  # a compiler makes many objects, and frees few
        try:
            return super().compile_extra(func)  # type: ignore[no-untyped-call]
        except KeyError as error:  # all that Numba says of a field that a record lacks
            where = f"{name}, at {func.__code__.co_filename}:{func.__code__.co_firstlineno}"
            raise NumbaError(f"a record has no field {error}, in {where}") from error
        finally:
            func.__qualname__ = name
            if collecting:
                gc.enable()


class _EntryCompiler(_Compiler):
    def compile_extra(self, func: Any) -> Any:
        try:
            result = super().compile_extra(func)
        except NumbaError as error:
            # Numba's message starts with the cause and its line, and goes on through every caller.
            text = re.sub(r"\x1b\[[0-9;]*m|Failed in nopython mode pipeline.*\n", "", str(error))
            cause = re.match(r"(?s).*?\n *\^|.*", text)
            raise SevensError(f"Numba cannot compile a kernel: {cause and cause[0]}") from error
        for environment in result._find_referenced_environments():  # which `print` needs
            result.library.codegen.set_env(environment.env_name, environment)
        return result


class _CalleeCompiler(_Compiler):
    library_class = _CalleeLibrary

    def compile_extra(self, func: Any) -> Any:
        key, self.state.flags.no_compile = object(), True
        result = super().compile_extra(func)
        self.state.targetctx.insert_user_function(key, result.fndesc, [result.library])
        return result._replace(entry_point=key)


class _Callee(CPUDispatcher):
    def add_overload(self, cres: Any) -> None:
        self.overloads[tuple(cres.signature.args)] = cres  # and nothing for Python to call


def _options(function: Any) -> dict[str, Any]:
    # Threads that share an array would fight over its reference count, so our kernels keep none.
    # Nor do they divide by zero.
    ours = str(function.__module__).startswith(("sevens.", "sevens_agents."))
    liberties = {"_nrt": not ours, "error_model": "numpy" if ours else "python"}
    return {"nopython": True, "no_cfunc_wrapper": True, **liberties}


def attach_callee(function: Any) -> None:
    """Let compiled code call this function, which stays plain Python to all other callers."""
    options = _options(function) | {"no_cpython_wrapper": True, "forceinline": True}
    callee = _Callee(function, {}, options, pipeline_class=_CalleeCompiler)
    function.callee, function._numba_type_ = callee, numba.typeof(callee)  # a weak reference


def entry_point(function: Any, **options: Any) -> Any:
    """The function as Python can call it: compiled, cached, and free of the interpreter's lock."""
    options = _options(function) | options
    compiled = numba.jit(pipeline_class=_EntryCompiler, nogil=True, **options)(function)
    compiled._cache = KernelCache(function)  # where `cache=True` would put Numba's own
    return compiled
