"""A deadline for the process to end, which holds even while a library keeps Python's lock."""

import ctypes
import sys
import time

_CALL_IN_A_THREAD = 2  # SIGEV_THREAD


class _Event(ctypes.Structure):
    """Linux's `struct sigevent`."""

    _fields_ = (
        ("argument", ctypes.c_long),
        ("signal", ctypes.c_int),
        ("how", ctypes.c_int),
        ("function", ctypes.c_void_p),
        ("padding", ctypes.c_byte * 64),
    )


def exit_within(seconds: int, code: int) -> None:
    """End the process with `code` if it is still there by then. This cannot be called off.

    A Python thread or signal handler would never get its turn, and the C ones that Python offers
    cannot exit with 0. So a POSIX timer calls `_exit` itself.
    """
    sys.stdout.flush()
    libc, timer = ctypes.CDLL("librt.so.1"), ctypes.c_void_p()
    event = _Event(code, 0, _CALL_IN_A_THREAD, ctypes.cast(libc._exit, ctypes.c_void_p))
    if libc.timer_create(time.CLOCK_MONOTONIC, ctypes.byref(event), ctypes.byref(timer)) == 0:
        period_and_delay = (ctypes.c_long * 4)(0, 0, seconds, 0)
        libc.timer_settime(timer, 0, period_and_delay, None)
