"""What a CPU can do and Numba has no word for.

Each function's body says what it does, and runs when kernels are not compiled. Above it is the
same in LLVM's language, for any CPU. Vector functions take an array that lies inside a record.
"""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from sevens.engine.jit import COMPILED, Function
from sevens.engine.records import LANES, Ints

_BIT, _SHORT, _WORD, _LONG = map(ir.IntType, (1, 16, 32, 64))


def _compiled_as(typer: Callable[..., Any]) -> Callable[[Function], Function]:
    def choose(plain: Function) -> Function:
        return cast(Function, cast(Any, intrinsic)(typer)) if COMPILED else plain

    return choose


def _call(builder: Any, name: str, returns: Any, *arguments: Any) -> Any:
    shape = ir.FunctionType(returns, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, shape, name), arguments)


def _data(context: Any, builder: Any, array_type: Any, array: Any) -> Any:
    return context.make_array(array_type)(context, builder, array).data


def _load_vector(context: Any, builder: Any, array_type: Any, array: Any) -> Any:
    vector = ir.VectorType(ir.IntType(array_type.dtype.bitwidth), array_type.nitems)
    data = _data(context, builder, array_type, array)
    return builder.load(builder.bitcast(data, vector.as_pointer()), align=1)


def _hide(builder: Any, word: Any) -> Any:
    """The same number, through an empty instruction that LLVM cannot see into."""
    return builder.asm(ir.FunctionType(_WORD, [_WORD]), "", "=r,0", [word], False)


def _flag(typing: Any, truth: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        # LLVM would turn the conversion of a bool into a branch, which cards make unpredictable.
        word = builder.zext(arguments[0], _WORD)
        known = _call(builder, "llvm.is.constant.i32", _BIT, word)
        return builder.sitofp(builder.select(known, word, _hide(builder, word)), ir.FloatType())

    return types.float32(types.boolean), lower


@_compiled_as(_flag)
def flag(truth: Any) -> float:
    """1.0 or 0.0, without a branch."""
    return float(bool(truth))


def _blank(typing: Any) -> Any:
    return types.int32(), lambda context, builder, *_: _hide(builder, _WORD(0))


@_compiled_as(_blank)
def blank() -> int:
    """0. A loop that stores a plain 0 becomes a call to memset, too slow for a short row."""
    return 0


def _highest_bit(typing: Any, number: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.sub(_LONG(63), builder.ctlz(arguments[0], _BIT(0)))

    return types.int64(types.int64), lower


@_compiled_as(_highest_bit)
def highest_bit(number: int) -> int:
    """For a number that is not negative."""
    return int(number).bit_length() - 1


def _sum_where(typing: Any, counts: Any, chosen: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        loaded = _load_vector(context, builder, counts, arguments[0])
        bits = builder.bitcast(builder.trunc(arguments[1], _WORD), ir.VectorType(_BIT, LANES))
        kept = builder.and_(loaded, builder.sext(bits, loaded.type))
        # Bytes are added in pairs within 64-bit words, as widening them first costs twice as much.
        longs = ir.VectorType(_LONG, LANES // 8)
        words = builder.bitcast(kept, longs)
        pairs = builder.add(words, builder.lshr(words, longs([8] * longs.count)))
        pairs = builder.and_(pairs, longs([0x00FF00FF00FF00FF] * longs.count))
        quarters = _call(builder, f"llvm.vector.reduce.add.v{longs.count}i64", _LONG, pairs)
        return builder.lshr(builder.mul(quarters, _LONG(0x0001000100010001)), _LONG(48))

    fits = counts == types.NestedArray(types.int8, (LANES,))
    return (types.int64(counts, types.int64), lower) if fits else None


@_compiled_as(_sum_where)
def sum_where(counts: Ints, chosen: int) -> int:
    """The sum of those of LANES one-byte counts whose bit is set in `chosen`."""
    return sum(int(count) for place, count in enumerate(counts) if chosen >> place & 1)


def _kind_at(typing: Any, copies: Any, position: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        lanes = copies.nitems
        shorts, places = ir.VectorType(_SHORT, lanes), ir.VectorType(_WORD, lanes)
        sums = _load_vector(context, builder, copies, arguments[0])
        if sums.type != shorts:
            sums = builder.zext(sums, shorts)
        # Running sums by doubling: each lane adds the one 1, 2, 4... places before it.
        for step in range((lanes - 1).bit_length()):
            earlier = [lane - 2**step if lane >= 2**step else lanes for lane in range(lanes)]
            sums = builder.add(sums, builder.shuffle_vector(sums, shorts(None), places(earlier)))
        limit = builder.insert_element(shorts(None), builder.trunc(arguments[1], _SHORT), _WORD(0))
        passed = builder.icmp_signed("<=", sums, builder.shuffle_vector(limit, limit, places(None)))
        return builder.zext(builder.ctpop(builder.bitcast(passed, ir.IntType(lanes))), _LONG)

    fits = isinstance(copies, types.NestedArray) and copies.dtype in (types.int8, types.int16)
    return (types.int64(copies, types.int64), lower) if fits else None


@_compiled_as(_kind_at)
def kind_at(copies: Ints, position: int) -> int:
    """The kind of the card at a position in a sorted deck of under 32,768, without a branch."""
    return int(np.count_nonzero(np.cumsum(copies) <= position))


def _fetch_and_add(typing: Any, counter: Any, amount: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = _data(context, builder, counter, arguments[0])
        return builder.atomic_rmw("add", data, arguments[1], "monotonic")

    return types.int64(counter, types.int64), lower


@_compiled_as(_fetch_and_add)
def fetch_and_add(counter: Ints, amount: int) -> int:
    """Add to `counter[0]` and return what it was. Only compiled is it safe between threads."""
    counter[0] += amount
    return int(counter[0]) - amount


def _prefetch(typing: Any, array: Any, row: Any, offset: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        rows = context.make_array(array)(context, builder, arguments[0])
        into = builder.mul(arguments[1], builder.extract_value(rows.strides, 0))
        into = builder.add(into, arguments[2])
        address = builder.inttoptr(
            builder.add(builder.ptrtoint(rows.data, _LONG), into), cgutils.voidptr_t
        )
        reading, keep, as_data = _WORD(0), _WORD(3), _WORD(1)
        _call(builder, "llvm.prefetch.p0", ir.VoidType(), address, reading, keep, as_data)
        return context.get_dummy_value()

    return types.none(array, types.int64, types.int64), lower


@_compiled_as(_prefetch)
def prefetch(array: Any, row: int, offset: int) -> None:
    """A hint to bring a byte of a row into the cache. It is safe outside the array too."""
