"""What a CPU can do and Numba has no word for.

Each function's body says what it does, and runs when kernels are not compiled. Above it is the
same in LLVM's language, for any CPU.
"""

import os
from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from sevens.engine.jit import COMPILED, Function
from sevens.engine.records import Ints

CAN_GIVE_WAY = hasattr(os, "sched_yield")
_BIT, _WORD, _LONG = map(ir.IntType, (1, 32, 64))


def compiled_as(typer: Callable[..., Any]) -> Callable[[Function], Function]:
    """In kernels, a function is this Numba intrinsic."""

    def choose(plain: Function) -> Function:
        return cast(Function, cast(Any, intrinsic)(typer)) if COMPILED else plain

    return choose


def call(builder: Any, name: str, returns: Any, *arguments: Any) -> Any:
    shape = ir.FunctionType(returns, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, shape, name), arguments)


def _hide(builder: Any, word: Any) -> Any:
    """The same number, through an empty instruction that LLVM cannot see into."""
    return builder.asm(ir.FunctionType(word.type, [word.type]), "", "=r,0", [word], False)


def _flag(typing: Any, truth: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        # LLVM would turn the conversion of a bool into a branch, which cards make unpredictable.
        word = builder.zext(arguments[0], _WORD)
        known = call(builder, "llvm.is.constant.i32", _BIT, word)
        return builder.sitofp(builder.select(known, word, _hide(builder, word)), ir.FloatType())

    return types.float32(types.boolean), lower


@compiled_as(_flag)
def flag(truth: Any) -> float:
    """1.0 or 0.0, without a branch."""
    return float(bool(truth))


def _opaque(typing: Any, number: Any) -> Any:
    return types.int64(types.int64), lambda _, builder, __, given: _hide(builder, given[0])


@compiled_as(_opaque)
def opaque(number: int) -> int:
    """The same number, of which the compiler may assume nothing."""
    return number


def _highest_bit(typing: Any, number: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.sub(_LONG(63), builder.ctlz(arguments[0], _BIT(0)))

    return types.int64(types.int64), lower


@compiled_as(_highest_bit)
def highest_bit(number: int) -> int:
    """For a number that is not negative."""
    return int(number).bit_length() - 1


def _lowest_bit(typing: Any, number: Any) -> Any:
    return types.int64(types.int64), lambda _, builder, __, given: builder.cttz(given[0], _BIT(0))


@compiled_as(_lowest_bit)
def lowest_bit(number: int) -> int:
    """For a number that is not 0."""
    return highest_bit(int(number) & -int(number))


def _fetch_and_add(typing: Any, counter: Any, amount: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(counter)(context, builder, arguments[0]).data
        return builder.atomic_rmw("add", data, arguments[1], "monotonic")

    return types.int64(counter, types.int64), lower


@compiled_as(_fetch_and_add)
def fetch_and_add(counter: Ints, amount: int) -> int:
    """Add to `counter[0]` and return what it was. Only compiled is it safe between threads."""
    counter[0] += amount
    return int(counter[0]) - amount


def _give_way(typing: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        if CAN_GIVE_WAY:
            call(builder, "sched_yield", _WORD)
        return context.get_dummy_value()

    return types.none(), lower


@compiled_as(_give_way)
def give_way() -> None:
    """Let any other thread that is waiting for this core have it."""
    if CAN_GIVE_WAY:
        os.sched_yield()


def _prefetch(typing: Any, array: Any, row: Any, start: Any, offsets: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        rows = context.make_array(array)(context, builder, arguments[0])
        into = builder.mul(arguments[1], builder.extract_value(rows.strides, 0))
        first = builder.add(builder.ptrtoint(rows.data, _LONG), builder.add(into, arguments[2]))
        # The second-level cache is the faster target once a batch has outgrown all the caches.
        reading, level_two, as_data = _WORD(0), _WORD(2), _WORD(1)
        for offset in cgutils.unpack_tuple(builder, arguments[3]):
            address = builder.inttoptr(builder.add(first, offset), cgutils.voidptr_t)
            call(builder, "llvm.prefetch.p0", ir.VoidType(), address, reading, level_two, as_data)
        return context.get_dummy_value()

    return types.none(array, types.int64, types.int64, offsets), lower


@compiled_as(_prefetch)
def prefetch(array: Any, row: int, start: int, offsets: tuple[int, ...]) -> None:
    """A hint to bring these bytes of a row into the cache. It is safe outside the array too."""
