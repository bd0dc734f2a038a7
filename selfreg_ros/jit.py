"""The decorator for hot loops."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile on first use, and keep the result on disk wherever that is allowed."""
    try:
        return cast(Function, numba.njit(cache=True)(function))
    except RuntimeError:  # numba raises when no cache folder is writable
        return cast(Function, numba.njit(function))


def inline(function: Function) -> Function:
    """For a small helper of kernels that allocates nothing: skip counting array references."""
    return cast(Function, numba.njit(_nrt=False, forceinline=True)(function))


def leaf(function: Function) -> Function:
    """The same for a helper too large to be copied into each caller."""
    return cast(Function, numba.njit(_nrt=False)(function))
