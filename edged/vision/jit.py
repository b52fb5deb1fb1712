"""How every hot loop is compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

# Everything that lets loops vectorise, but NaN and infinity keep their meaning.
_FAST_MATH = {"reassoc", "contract", "nsz", "arcp", "afn"}


def kernel(function: Function) -> Function:
    """Compiled at first call, cached on disk, and run without the GIL."""
    compile_ = numba.njit(
        cache=True, nogil=True, fastmath=_FAST_MATH, error_model="numpy", no_cfunc_wrapper=True
    )
    return cast(Function, compile_(function))
