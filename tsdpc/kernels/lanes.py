"""Lanes: a SIMD register of float32 values, for use inside numba kernels.

Lanes take +, -, * and / with each other and with scalars; comparing them gives a mask. With them
a kernel reads like scalar code, yet does not depend on LLVM choosing to vectorise its short loops.
The operations are LLVM's portable ones, so they compile for any processor.

No load or store checks its bounds: arrays are allocated with spare items to run over.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

from llvmlite import ir
from numba import config, types
from numba.core import cgutils
from numba.core.codegen import get_host_cpu_features
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

Lanes: TypeAlias = Any
_FEATURES = get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
LANES = 16 if "+avx512f" in _FEATURES else 8

_INT = ir.IntType(32)
_FLOATS = ir.VectorType(ir.FloatType(), LANES)
_INTS = ir.VectorType(_INT, LANES)
_FLAGS = ir.VectorType(ir.IntType(1), LANES)
_SUFFIX = f"v{LANES}f32"


class _Vector(types.Type):  # type: ignore[misc]
    """numba's type for lanes and for masks."""


_lanes, _mask = _Vector("tsdpc.lanes"), _Vector("tsdpc.mask")


@register_model(_Vector)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _FLOATS if kind == _lanes else _FLAGS)


def _repeat(builder: Any, scalar: Any) -> Any:
    single = builder.insert_element(ir.VectorType(scalar.type, LANES)(None), scalar, _INT(0))
    return builder.shuffle_vector(single, single, _INTS(None))


def _operands(context: Any, builder: Any, signature: Any, values: Any) -> list[Any]:
    """Spread the scalars among the arguments over every lane."""
    return [
        value
        if isinstance(kind, _Vector)
        else _repeat(builder, context.cast(builder, value, kind, types.float32))
        for value, kind in zip(values, signature.args, strict=True)
    ]


def _call(builder: Any, name: str, returns: Any, *values: Any, **flags: Any) -> Any:
    kind = ir.FunctionType(returns, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), values, **flags)


def _define_operator(function: Any, returns: Any, emit: Callable[..., Any]) -> None:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return emit(builder, *_operands(context, builder, signature, values))

    type_callable(function)(lambda _: lambda a, b: returns if _lanes in (a, b) else None)
    for pair in (_Vector, _Vector), (_Vector, types.Number), (types.Number, _Vector):
        lower_builtin(function, *pair)(lower)


def _arithmetic(name: str) -> Callable[..., Any]:
    # "contract" lets a multiply and an add fuse, and allows no other change to the result.
    return lambda builder, a, b: getattr(builder, name)(a, b, flags=["contract"])


def _comparison(symbol: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.fcmp_ordered(symbol, a, b)


for _name, _instruction in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    _define_operator(getattr(operator, _name), _lanes, _arithmetic(_instruction))
    _define_operator(getattr(operator, "i" + _name), _lanes, _arithmetic(_instruction))
for _name, _symbol in {"lt": "<", "le": "<=", "gt": ">", "eq": "==", "ne": "!="}.items():
    _define_operator(getattr(operator, _name), _mask, _comparison(_symbol))


def _function(returns: Any, emit: Callable[..., Any]) -> Any:
    """Make a kernel function from one that emits its instructions."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        unpacked = cgutils.unpack_tuple(builder, values[0])
        return emit(builder, *_operands(context, builder, returns(*signature.args[0]), unpacked))

    return intrinsic(lambda _, *kinds: (returns(types.StarArgTuple.from_types(kinds)), lower))


def _extreme(symbol: str) -> Any:
    return _function(_lanes, lambda b, x, y: b.select(b.fcmp_ordered(symbol, x, y), x, y))


def _reduction(name: str, *start: Any) -> Any:
    name = f"llvm.vector.reduce.{name}.{_SUFFIX}"
    flags = ("reassoc",) if start else ("nnan", "nsz")  # without them it goes lane by lane
    return _function(
        types.float32, lambda b, x: _call(b, name, ir.FloatType(), *start, x, fastmath=flags)
    )


spread = _function(_lanes, lambda _, x: x)
lane_numbers = _function(_lanes, lambda b, x: b.fadd(x, _FLOATS([float(i) for i in range(LANES)])))
"""x, x + 1, x + 2 and so on."""
where = _function(_lanes, lambda b, mask, x, y: b.select(mask, x, y))
minimum, maximum = _extreme("<"), _extreme(">")
sqrt = _function(_lanes, lambda b, x: _call(b, f"llvm.sqrt.{_SUFFIX}", _FLOATS, x))
total = _reduction("fadd", ir.FloatType()(-0.0))
least, greatest = _reduction("fmin"), _reduction("fmax")
bits = _function(
    types.uint64, lambda b, mask: b.zext(b.bitcast(mask, ir.IntType(LANES)), ir.IntType(64))
)
"""A mask as an integer, with lane 0 in its lowest bit."""
# A float's bit pattern read as a number, and back: close to a scaled logarithm and its inverse.
to_pattern = _function(_lanes, lambda b, x: b.sitofp(b.bitcast(x, _INTS), _FLOATS))
from_pattern = _function(_lanes, lambda b, x: b.bitcast(b.fptosi(x, _INTS), _FLOATS))


def _address(context: Any, builder: Any, signature: Any, values: Any, count: int = LANES) -> Any:
    """Point at `count` items of the array `values[0]`, from the index or indices `values[1]`."""
    array, index = signature.args[:2]
    kinds, parts = [index], [values[1]]
    if isinstance(index, types.BaseTuple):
        kinds, parts = list(index), cgutils.unpack_tuple(builder, values[1])
    parts = [context.cast(builder, p, k, types.intp) for p, k in zip(parts, kinds, strict=True)]
    view = context.make_array(array)(context, builder, values[0])
    first = cgutils.get_item_pointer(context, builder, array, view, parts)
    items = ir.VectorType(context.get_data_type(array.dtype), count)
    return builder.bitcast(first, items.as_pointer())


def _to_floats(builder: Any, items: Any, dtype: Any) -> Any:
    if dtype == types.float32:
        return items
    return (builder.sitofp if dtype.signed else builder.uitofp)(items, _FLOATS)


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    """Read LANES consecutive items of a float32 or integer array."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        items = builder.load(_address(context, builder, signature, values), align=1)
        return _to_floats(builder, items, array.dtype)

    return _lanes(array, index), lower


@intrinsic
def load_where(_: Any, array: Any, index: Any, mask: Any) -> Any:
    """Read a float32 array in the masked lanes only, so that it needs no spare items."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = _address(context, builder, signature, values)
        name = f"llvm.masked.load.{_SUFFIX}.p0"
        return _call(builder, name, _FLOATS, address, _INT(1), values[2], _FLOATS(None))

    return _lanes(array, index, mask), lower


@intrinsic
def load_triples(_: Any, array: Any, index: Any) -> Any:
    """Read 3 x LANES interleaved items, such as RGB pixels, as three sets of lanes."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        items = builder.load(_address(context, builder, signature, values, 3 * LANES), align=1)
        picks = [_INTS(list(range(first, 3 * LANES, 3))) for first in range(3)]
        parts = [builder.shuffle_vector(items, items, pick) for pick in picks]
        floats = [_to_floats(builder, part, array.dtype) for part in parts]
        return context.make_tuple(builder, signature.return_type, floats)

    return types.UniTuple(_lanes, 3)(array, index), lower


@intrinsic
def store(_: Any, array: Any, index: Any, value: Any) -> Any:
    """Write lanes, or LANES copies of a scalar. An integer array drops the fractions."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address, items = _address(context, builder, signature, values), values[2]
        if value != _lanes:
            items = _repeat(builder, context.cast(builder, items, value, array.dtype))
        elif array.dtype != types.float32:
            items = builder.fptosi(items, ir.VectorType(context.get_data_type(array.dtype), LANES))
        builder.store(items, address, align=1)

    return types.void(array, index, value), lower


@intrinsic
def count_bits(_: Any, word: Any) -> Any:
    """Count the set bits of a uint64."""
    return types.uint64(types.uint64), lambda _, builder, __, values: builder.ctpop(values[0])
