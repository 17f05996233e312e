"""How this package calls Numba."""

from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from pathlib import Path
from pickle import UnpicklingError
from typing import Any, TypeAlias, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir  # type: ignore[import-untyped]
from numba.extending import intrinsic, lower_builtin, overload, register_jitable, type_callable
from numpy.typing import NDArray

from bounds.storage.files import code_digest
from bounds.vocabulary import policies
from bounds.vocabulary.policies.steps import likely as likely

Floats: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.int64]
Seeds: TypeAlias = NDArray[np.uint64]
F = TypeVar("F", bound=Callable[..., Any])
A = TypeVar("A")

_DIGEST = "".join(code_digest(Path(file).parent)[:8] for file in (__file__, policies.__file__))


def kernel(function: F, cache: bool = True) -> F:
    """Compile at the first call, release the GIL, and keep the code on disk where allowed."""
    # Numba files the code under this name, and by itself misses a change to a helper's file.
    function.__qualname__ += f"_{_DIGEST}"
    compiled = numba.njit(nogil=True, error_model="numpy")(function)
    with suppress(RuntimeError):  # Neither the package's folder nor the user's cache is writable.
        compiled = numba.njit(nogil=True, error_model="numpy", cache=cache)(function)

    @wraps(function)
    def call(*arguments: object) -> object:
        try:
            return compiled(*arguments)
        except (EOFError, UnpicklingError):  # The file on disk is damaged.
            compiled.recompile()
            return compiled(*arguments)

    return cast(F, call)


def helper(function: F) -> F:
    """Let kernels call this function."""
    return cast(F, register_jitable(error_model="numpy")(function))


def inlined(function: F) -> F:
    return cast(F, register_jitable(error_model="numpy", forceinline=True)(function))


def guarded(function: F) -> F:
    """For a user's code, in which a stray index must raise as it does in Python."""
    return cast(F, register_jitable(error_model="numpy", boundscheck=True)(function))


def borrowed(array: A) -> A:
    """In a kernel, a view of an argument that counts no references: those slow a hot loop."""
    return array


def _as_pointer(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.inttoptr(arguments[0], context.get_value_type(signature.return_type))


def _expect_true(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
    flag = arguments[0].type
    kind = ir.FunctionType(flag, [flag, flag])
    expect = builder.module.declare_intrinsic("llvm.expect", [flag], kind)
    return builder.call(expect, [arguments[0], flag(1)])


# What `borrowed` and `likely` mean in compiled code.
_pointer = intrinsic(lambda _context, address: (numba.types.voidptr(address), _as_pointer))
overload(borrowed)(lambda a: lambda a: numba.carray(_pointer(a.ctypes.data), a.shape, a.dtype))
type_callable(likely)(lambda _context: lambda condition: condition)
lower_builtin(likely, numba.types.boolean)(_expect_true)
