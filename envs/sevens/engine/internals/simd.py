"""SIMD vectors: a few numbers that the CPU works on at once.

A `Vector` acts as a NumPy array of signed numbers, and is one in plain Python. It takes `+ - *`,
and with whole numbers `& >> == < <= >=` too, with another vector or with a number.
"""

import operator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.extending import lower_builtin, models, register_model, type_callable
from numba.np.numpy_support import as_dtype, from_dtype
from numpy.typing import NDArray

from sevens.engine.internals.instructions import call, compiled_as

Vector = NDArray[Any]
_INDEX, _LONG = ir.IntType(32), ir.IntType(64)


class _VectorType(types.Type):
    def __init__(self, dtype: Any, count: int) -> None:
        self.dtype, self.count = dtype, count
        super().__init__(f"Vector({dtype}, {count})")


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _VectorType) -> None:
        vector = ir.VectorType(manager.lookup(kind.dtype).get_value_type(), kind.count)
        super().__init__(manager, kind, vector)  # type: ignore[no-untyped-call]


def _convert(context: Any, builder: Any, value: Any, source: Any, target: _VectorType) -> Any:
    """A vector, or one number for all its entries, as a vector of the target's type."""
    vector = context.get_value_type(target)
    if not isinstance(source, _VectorType):
        number = context.cast(builder, value, source, target.dtype)
        first = builder.insert_element(vector(None), number, _INDEX(0))
        return builder.shuffle_vector(first, first, ir.VectorType(_INDEX, target.count)(None))
    if source.dtype == types.boolean:
        return (builder.uitofp if isinstance(target.dtype, types.Float) else builder.zext)(
            value, vector
        )
    widens = source.dtype.bitwidth < target.dtype.bitwidth
    if isinstance(source.dtype, types.Float):
        return (builder.fpext if widens else builder.fptrunc)(value, vector)
    if isinstance(target.dtype, types.Float):
        return builder.sitofp(value, vector)
    return (builder.sext if widens else builder.trunc)(value, vector)


def _common(*kinds: Any) -> _VectorType:
    stand_ins = [
        as_dtype(kind.dtype) if isinstance(kind, _VectorType) else kind.cast_python_value(0)
        for kind in kinds
    ]
    weak = [each.item() if isinstance(each, np.generic) else each for each in stand_ins]
    (count,) = {kind.count for kind in kinds if isinstance(kind, _VectorType)}
    return _VectorType(from_dtype(np.result_type(*weak)), count)


def lesser(first: Vector, second: Vector | int) -> Vector:
    return np.minimum(first, second)


def greater(first: Vector, second: Vector | int) -> Vector:
    return np.maximum(first, second)


_ARITHMETIC = {
    operator.add: "add",
    operator.sub: "sub",
    operator.mul: "mul",
    operator.and_: "and_",
    operator.rshift: "ashr",
}
_COMPARISONS = {operator.eq: "==", operator.le: "<=", operator.ge: ">=", operator.lt: "<"}
_CHOICES = {lesser: "<", greater: ">"}


def _define(operation: Any) -> None:
    def typer(first: Any, second: Any) -> Any:
        if not isinstance(first, _VectorType) and not isinstance(second, _VectorType):
            return None
        common = _common(first, second)
        return _VectorType(types.boolean, common.count) if operation in _COMPARISONS else common

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        common = _common(*signature.args)
        given = zip(arguments, signature.args, strict=True)
        both = [_convert(context, builder, value, kind, common) for value, kind in given]
        if operation in _COMPARISONS:
            return builder.icmp_signed(_COMPARISONS[operation], *both)
        if operation in _CHOICES:
            return builder.select(builder.icmp_signed(_CHOICES[operation], *both), *both)
        prefix = "f" if isinstance(common.dtype, types.Float) else ""
        return getattr(builder, prefix + _ARITHMETIC[operation])(*both)

    type_callable(operation)(lambda _: typer)
    lower_builtin(operation, _VectorType, _VectorType)(lower)
    for number in (types.Number, types.Boolean):
        lower_builtin(operation, _VectorType, number)(lower)
        lower_builtin(operation, number, _VectorType)(lower)


for _operation in (*_ARITHMETIC, *_COMPARISONS, *_CHOICES):
    _define(_operation)


def _address(context: Any, builder: Any, kind: Any, array: Any, start: Any, count: int) -> Any:
    parts = context.make_array(kind)(context, builder, array)
    if context.enable_boundscheck:
        length = builder.extract_value(parts.shape, 0)
        for index in (start, builder.add(start, _LONG(count - 1))):
            cgutils.do_boundscheck(context, builder, index, length)
    vector = context.get_value_type(_VectorType(kind.dtype, count))
    return builder.bitcast(builder.gep(parts.data, [start]), vector.as_pointer())


def _reading(array: Any, count: int, *others: Any) -> Any:
    stored = _VectorType(array.dtype, count)
    result = _common(stored, _VectorType(types.int16, count))

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        start = arguments[1] if others else _LONG(0)
        loaded = builder.load(
            _address(context, builder, array, arguments[0], start, count), align=1
        )
        return _convert(context, builder, loaded, stored, result)

    return (result(array, *others), lower) if array.ndim == 1 and array.layout == "C" else None


@compiled_as(lambda _, field: _reading(field, field.nitems))
def load(field: NDArray[Any]) -> Vector:
    """A whole array field of a record. Bytes are widened to 16 bits, so that their sums fit."""
    return field.astype(np.result_type(field, np.int16))


def _load_from(typing: Any, array: Any, start: Any, count: Any) -> Any:
    known = isinstance(count, types.IntegerLiteral)
    return _reading(array, count.literal_value, types.int64, count) if known else None


@compiled_as(_load_from)
def load_from(array: NDArray[Any], start: int, count: int) -> Vector:
    """`array[start : start + count]`, where `count` is a constant."""
    return load(array[start : start + count])


def _counting(typing: Any, start: Any, count: Any) -> Any:
    if not isinstance(count, types.IntegerLiteral):
        return None
    result = _VectorType(types.int16, count.literal_value)

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        steps = context.get_value_type(result)(list(range(result.count)))
        return builder.add(_convert(context, builder, arguments[0], types.int64, result), steps)

    return result(types.int64, count), lower


@compiled_as(_counting)
def counting(start: int, count: int) -> Vector:
    """`start`, `start + 1` and so on. `count` is a constant."""
    return np.arange(start, start + count, dtype=np.int16)


def _load_bits(typing: Any, numbers: Any, shift: Any) -> Any:
    result = _VectorType(types.int16, len(numbers))

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = context.get_value_type(result)(None)
        for entry, number in enumerate(cgutils.unpack_tuple(builder, arguments[0])):
            bits = builder.trunc(builder.ashr(number, arguments[1]), vector.type.element)
            vector = builder.insert_element(vector, bits, _INDEX(entry))
        return vector

    return result(numbers, types.int64), lower


@compiled_as(_load_bits)
def load_bits(numbers: tuple[int, ...], shift: int) -> Vector:
    """Sixteen bits of each number, from the bit `shift` on."""
    return np.array([number >> shift for number in numbers]).astype(np.int16)


def _store(typing: Any, array: Any, start: Any, values: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        stored = _VectorType(array.dtype, values.count)
        address = _address(context, builder, array, arguments[0], arguments[1], values.count)
        builder.store(_convert(context, builder, arguments[2], values, stored), address, align=1)
        return context.get_dummy_value()

    fits = array.ndim == 1 and array.layout == "C"
    return (types.none(array, types.int64, values), lower) if fits else None


@compiled_as(_store)
def store(array: NDArray[Any], start: int, values: Vector) -> None:
    array[start : start + len(values)] = values


def _shares(typing: Any, counts: Any, whole: Any) -> Any:
    result = _VectorType(types.float32, counts.count)

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        given = zip(arguments, signature.args, strict=True)
        return builder.fdiv(*(_convert(context, builder, *each, result) for each in given))

    return result(counts, whole), lower


@compiled_as(_shares)
def shares(counts: Vector, whole: int) -> Vector:
    """`counts / whole`, in the precision of an observation."""
    return counts / np.float32(whole)


def _running_sums(typing: Any, values: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        sums, count = arguments[0], values.count
        # By doubling: each entry adds the one 1, 2, 4... places before it.
        for step in range((count - 1).bit_length()):
            earlier = [entry - 2**step if entry >= 2**step else count for entry in range(count)]
            places = ir.VectorType(_INDEX, count)(earlier)
            sums = builder.add(sums, builder.shuffle_vector(sums, sums.type(None), places))
        return sums

    return values(values), lower


@compiled_as(_running_sums)
def running_sums(values: Vector) -> Vector:
    return np.cumsum(values, dtype=values.dtype)


def _sum_of(typing: Any, values: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        if values.dtype == types.boolean:
            bits = builder.bitcast(arguments[0], ir.IntType(values.count))
            return builder.zext(builder.ctpop(bits), _LONG)
        name = f"llvm.vector.reduce.add.v{values.count}i{values.dtype.bitwidth}"
        return builder.sext(call(builder, name, arguments[0].type.element, arguments[0]), _LONG)

    return types.int64(values), lower


@compiled_as(_sum_of)
def sum_of(values: Vector) -> int:
    """The sum of the entries. Flags are counted; a sum of integers must fit in their type."""
    return int(values.sum())
