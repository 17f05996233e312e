"""How this package calls Numba."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir  # type: ignore[import-untyped]
from numba.extending import intrinsic, register_jitable
from numpy.typing import NDArray

from bounds.storage.files import code_digest

Floats: TypeAlias = NDArray[np.float64]
F = TypeVar("F", bound=Callable[..., Any])

# Kernels allocate nothing, so they can do without reference counts, which are slow in a hot loop.
_OPTIONS = {"error_model": "numpy", "_nrt": False}


def kernel(function: F) -> F:
    """Compile at the first call, release the GIL, and keep the code on disk where allowed."""
    # Numba files the code under this name, and by itself misses a change to a helper's file.
    function.__qualname__ += f"_{code_digest(Path(__file__).parent)}"
    try:
        return cast(F, numba.njit(cache=True, nogil=True, **_OPTIONS)(function))
    except RuntimeError:  # Neither the package's folder nor the user's cache can be written.
        return uncached_kernel(function)


def uncached_kernel(function: F) -> F:
    return cast(F, numba.njit(nogil=True, **_OPTIONS)(function))


def helper(function: F) -> F:
    """Let kernels call this function."""
    return cast(F, register_jitable(**_OPTIONS)(function))


def inlined(function: F) -> F:
    return cast(F, register_jitable(forceinline=True, **_OPTIONS)(function))


def _lower_likely(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
    flag = arguments[0].type
    expect = builder.module.declare_intrinsic(
        "llvm.expect", [flag], ir.FunctionType(flag, [flag] * 2)
    )
    return builder.call(expect, [arguments[0], flag(1)])


# Returns its argument. LLVM then saves registers on the rare branch, and not in the hot loop.
likely = intrinsic(lambda _context, condition: (condition(condition), _lower_likely))
