"""The decorator for hot loops."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np

Function = TypeVar("Function", bound=Callable[..., Any])

# Inside kernels, int() keeps an int32 narrow, and tuples and lists need one type throughout.
widen = cast(Callable[[Any], int], np.int64)
_INNER: dict[str, Any] = {"_nrt": False, "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile on first use, and keep the result on disk wherever that is allowed."""
    try:
        return cast(Function, _plain(numba.njit(cache=True)(function)))
    except RuntimeError:  # numba raises when no cache folder is writable
        return cast(Function, _plain(numba.njit(function)))


def inline(function: Function) -> Function:
    """For a small helper of kernels that allocates nothing: skip counting array references."""
    return cast(Function, _plain(numba.njit(**_INNER, forceinline=True)(function)))


def leaf(function: Function) -> Function:
    """The same for a helper too large to be copied into each caller."""
    return cast(Function, _plain(numba.njit(**_INNER)(function)))


def _plain(dispatcher: Any) -> Any:
    """Compile once for all constant arguments; numba would compile once for each value."""
    resolve = dispatcher.get_call_template
    dispatcher.get_call_template = lambda args, keywords: resolve(
        tuple(map(numba.types.unliteral, args)), keywords
    )
    return dispatcher
