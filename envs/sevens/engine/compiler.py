"""Numba's compiler, with two liberties that together save a sixth of a step's instructions.

- No index is negative, but for a literal such as `cards[-1]`. NUMBA_BOUNDSCHECK catches any other.
- What a kernel writes through one argument, it does not reach through another.
"""

from typing import Any, cast

from numba import types
from numba.core import ir
from numba.core.compiler import CompilerBase, DefaultPassBuilder
from numba.core.compiler_machinery import AnalysisPass, register_pass
from numba.core.typed_passes import IRLegalization


@register_pass(mutates_CFG=False, analysis_only=False)
class _UnsignedIndexes(AnalysisPass):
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
        return types.Tuple([_unsigned(part) for part in cast(Any, index)])
    return types.uintp if isinstance(index, types.Integer) else index


class GameCompiler(CompilerBase):
    def define_pipelines(self) -> list[Any]:
        self.state.flags.noalias = True
        passes = DefaultPassBuilder.define_nopython_pipeline(self.state)
        passes.add_pass_after(_UnsignedIndexes, IRLegalization)
        passes.finalize()
        return [passes]
