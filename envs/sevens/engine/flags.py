"""A truth value as a number, without a branch."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from sevens.engine.jit import COMPILED, kernel_inline


def _lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    word = ir.IntType(32)
    # LLVM would turn the conversion of a bool into a branch, which cards make unpredictable.
    # An empty instruction hides from it that the integer is one.
    hidden = builder.asm(
        ir.FunctionType(word, [word]), "", "=r,0", [builder.zext(arguments[0], word)], False
    )
    return builder.sitofp(hidden, ir.FloatType())


def _type(context: Any, truth: Any) -> Any:
    return types.float32(types.boolean), _lower


_as_float: Any = intrinsic(_type) if COMPILED else float


@kernel_inline
def flag(truth: Any) -> float:
    """1.0 or 0.0."""
    return _as_float(truth != 0)  # type: ignore[no-any-return]
