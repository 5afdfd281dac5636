"""Sharing the machine with other programs."""

import os


def sleep_while_waiting() -> None:
    """Idle threads spin by default, which makes training five times as slow beside one other busy process.

    The libraries read these variables when they load, so call this before NumPy, torch or XGBoost is imported.
    """
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")  # its least: 2 to the 4 cycles
