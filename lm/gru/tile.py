"""The innermost loop of a matrix product, written in LLVM's portable vector types.

Numba vectorises one loop at a time, and so cannot keep a block of sums in registers. That block is
what makes a matrix product fast. Nothing here is needed to understand the model.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import intrinsic

_FEATURES = cpu_target.target_context.codegen().magic_tuple()[2].split(",")
HAS_BFLOAT16 = "+avx512bf16" in _FEATURES

COLUMNS = 32
ROWS = 8 if "+avx512f" in _FEATURES else 2  # As many as leave every sum in a register.

_LANES = 16
_INDEX = ir.IntType(32)
_VECTOR = ir.VectorType(ir.FloatType(), _LANES)


def _add_products(builder: Any, total: Any, left: Any, right: Any, paired: bool) -> Any:
    """total + left * right in each lane; if `paired`, a lane holds two bfloat16 and adds two products."""
    if paired:
        pairs = ir.VectorType(_INDEX, _LANES)
        name = "llvm.x86.avx512bf16.dpbf16ps.512"
        operands = [total, builder.bitcast(left, pairs), builder.bitcast(right, pairs)]
    else:
        name, operands = f"llvm.fmuladd.v{_LANES}f32", [left, right, total]
    signature = ir.FunctionType(_VECTOR, [operand.type for operand in operands])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), operands)


def _tile(paired: bool) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        left, first_row, right, panel, out, out_row, add = arguments
        kinds = signature.args
        zero = panel.type(0)

        def address(position: int, array: Any, *indices: Any) -> Any:
            view = context.make_array(kinds[position])(context, builder, array)
            return cgutils.get_item_pointer(context, builder, kinds[position], view, indices)

        def plus(index: Any, offset: int) -> Any:
            return builder.add(index, index.type(offset))

        def vector_at(pointer: Any) -> Any:
            return builder.bitcast(pointer, _VECTOR.as_pointer())

        offsets = range(0, COLUMNS, _LANES)
        first_column = builder.mul(panel, panel.type(COLUMNS))
        sums = {
            (row, offset): cgutils.alloca_once_value(builder, _VECTOR(None))
            for row in range(ROWS)
            for offset in offsets
        }
        depth = builder.extract_value(context.make_array(kinds[2])(context, builder, right).shape, 1)
        with cgutils.for_range(builder, depth) as loop:
            vectors = {
                offset: builder.load(
                    vector_at(address(2, right, panel, loop.index, plus(zero, offset))), align=4
                )
                for offset in offsets
            }
            for row in range(ROWS):
                value = builder.load(address(0, left, plus(first_row, row), loop.index))
                lane = builder.insert_element(_VECTOR(None), value, _INDEX(0))
                spread = builder.shuffle_vector(lane, lane, ir.VectorType(_INDEX, _LANES)(None))
                for offset in offsets:
                    total = builder.load(sums[row, offset])
                    builder.store(
                        _add_products(builder, total, spread, vectors[offset], paired), sums[row, offset]
                    )
        with builder.if_else(add) as branches:
            for adding, branch in zip((True, False), branches, strict=True):
                with branch:
                    for (row, offset), place in sums.items():
                        target = vector_at(address(4, out, plus(out_row, row), plus(first_column, offset)))
                        total = builder.load(place)
                        if adding:
                            total = builder.fadd(total, builder.load(target, align=4))
                        builder.store(total, target, align=4)

    @intrinsic
    def tile(_: Any, left: Any, row: Any, right: Any, panel: Any, out: Any, out_row: Any, add: Any) -> Any:
        """Set, or add to, the block of `out` at (`out_row`, `panel`): left[row:][:ROWS] @ right[panel]."""
        return types.void(left, types.intp, right, types.intp, out, types.intp, types.boolean), generate

    return tile


float_tile = _tile(paired=False)
pair_tile = _tile(paired=HAS_BFLOAT16)  # Never reached on a processor without the instruction.
