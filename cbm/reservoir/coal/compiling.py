"""Compiling with numba. Wrappers that nothing uses are left out, since they would slow the first run."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from numba import njit

_OUTER: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}
_INNER: dict[str, Any] = _OUTER | {"no_cpython_wrapper": True}


def compiled(function: Callable[..., Any], **options: Any) -> Any:
    """For what Python calls. The machine code is kept for later runs."""
    dispatcher = njit(**_OUTER, **options)(function)
    with suppress(RuntimeError):  # numba's word for a read-only install and home
        dispatcher.enable_caching()
    return dispatcher


def inner(function: Callable[..., Any], **options: Any) -> Any:
    """For what only compiled code calls."""
    return njit(**_INNER, **options)(function)
