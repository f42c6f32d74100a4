"""A hint, for kernels, that an item of a large array will be read soon."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

AHEAD = 64  # How many turns of a short loop a trip to memory takes.


def _prefetch(_: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        offset = context.cast(builder, arguments[1], signature.args[1], types.intp)
        address, number = builder.bitcast(builder.gep(data, [offset]), cgutils.voidptr_t), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [address.type, number, number, number])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, number(0), number(3), number(1)])  # To read, to keep, data.

    return types.void(array, index), generate


# `prefetch(array, index)` starts the item on its way to the cache. Any index is harmless.
prefetch: Any = intrinsic(_prefetch)
