"""Numba's compiler, tuned for short loops over a few cards, and given two liberties:

- No index is negative, but for a literal such as `cards[-1]`. NUMBA_BOUNDSCHECK catches any other.
- What a kernel writes through one argument, it does not reach through another.
"""

from typing import Any, cast

from llvmlite import ir as llvm
from numba import types
from numba.core import ir
from numba.core.compiler import CompilerBase, DefaultPassBuilder
from numba.core.compiler_machinery import AnalysisPass, register_pass
from numba.core.lowering import Lower
from numba.core.typed_passes import IRLegalization, NativeLowering

# LLVM readies a loop of unknown length for thousands of turns, at a cost that a few never repay.
_SHORT_LOOP = {"llvm.loop.unroll.runtime.disable": (), "llvm.loop.interleave.count": (1,)}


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


class _LowerWithShortLoops(Lower):
    def lower_inst(self, inst: Any) -> None:
        super().lower_inst(inst)  # type: ignore[no-untyped-call]
        # Blocks are lowered in order, so a jump to one that is filled goes back.
        if inst.is_terminator and any(self.blkmap[to].instructions for to in inst.get_targets()):
            hints = [
                self.module.add_metadata([name, *map(llvm.IntType(32), numbers)])
                for name, numbers in _SHORT_LOOP.items()
            ]
            loop = llvm.MDValue(self.module, hints, str(len(self.module.metadata)))
            loop.operands = (loop, *hints)  # LLVM knows a loop's hints by their naming themselves
            self.builder.block.terminator.set_metadata("llvm.loop", loop)


@register_pass(mutates_CFG=True, analysis_only=False)
class _ShortLoops(NativeLowering):
    _name = "sevens_short_loops"
    lowering_class = _LowerWithShortLoops


class GameCompiler(CompilerBase):
    def define_pipelines(self) -> list[Any]:
        self.state.flags.noalias = True
        pipeline = DefaultPassBuilder.define_nopython_pipeline(self.state)
        pipeline.add_pass_after(_UnsignedIndexes, IRLegalization)
        pipeline.passes = [
            (_ShortLoops if step is NativeLowering else step, about)
            for step, about in pipeline.passes
        ]
        pipeline.finalize()
        return [pipeline]
