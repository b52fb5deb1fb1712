"""Compiles the hot loops with numba."""

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

# Everything that lets loops vectorise, but NaN and infinity keep their meaning.
_FAST_MATH = {"reassoc", "contract", "nsz", "arcp", "afn"}


def kernel(function: Function) -> Function:
    """Returns the function, to be compiled at first call, cached and run without the GIL."""
    # numba freezes constants into a kernel, but watches only the kernel's own file. It names the
    # cache after the function, so a digest in that name makes it follow the whole package.
    function.__qualname__ += _package_digest(Path(function.__code__.co_filename).parent)
    compile_ = numba.njit(
        cache=True, nogil=True, fastmath=_FAST_MATH, error_model="numpy", no_cfunc_wrapper=True
    )
    return cast(Function, compile_(function))


@cache
def _package_digest(folder: Path) -> str:
    """Returns a digest of the nearest package that has a parameters.py, or "" if none has."""
    if (folder / "parameters.py").exists():
        sources = b"".join(path.read_bytes() for path in sorted(folder.rglob("*.py")))
        return "_" + hashlib.sha256(sources).hexdigest()[:12]
    return _package_digest(folder.parent) if (folder / "__init__.py").exists() else ""
