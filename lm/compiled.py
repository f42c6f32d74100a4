"""The one way in which this package compiles a function."""

import logging
from collections.abc import Callable
from typing import Any, TypeVar, cast, overload

import numba
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])


@overload
def kernel(function: Function, /) -> Function: ...
@overload
def kernel(**options: Any) -> Callable[[Function], Function]: ...
def kernel(function: Function | None = None, /, **options: Any) -> Any:
    """Compile with Numba, as `@kernel` or as `@kernel(fastmath=True, inline="always")`.

    The machine code is cached on disk and runs without the interpreter lock. Division follows
    NumPy: by zero it gives an infinity, so it needs no check.
    """

    def compile_lazily(function: Function) -> Function:
        settings = {"cache": True, "nogil": True, "error_model": "numpy", **options}
        return cast(Function, numba.njit(**settings)(function))

    return compile_lazily if function is None else compile_lazily(function)


class _CompileNotice(event.Listener):
    """Says why the first run is slow. Loading cached machine code raises no such event."""

    given = False

    def on_start(self, compilation: event.Event) -> None:
        if not self.given and compilation.data["dispatcher"].py_func.__module__.startswith("lm."):
            self.given = True
            message = "Compiling the model kernels. This happens once and takes up to 30 seconds."
            logging.getLogger(__name__).info(message)

    def on_end(self, compilation: event.Event) -> None:
        pass


event.register("numba:compile", _CompileNotice())
