"""Choosing the device to train on, so that GPU runs are repeatable and parallel workers spread over the GPUs."""

import getpass
import itertools
import os
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path

import filelock
import torch

from cbm.errors import UserError


def choose_device(setting: str) -> torch.device:
    """Return the device for `trainer.device`. `auto` and `cuda` take the next GPU that other workers have left."""
    kind, _, number = setting.partition(":")
    if setting != "auto" and (kind not in ("cpu", "cuda") or not (number or "0").isdigit()):
        raise UserError(f"trainer.device={setting} is unknown. Use auto, cpu, cuda or cuda:N.")
    if kind == "cpu" or (kind == "auto" and not torch.cuda.is_available()):
        return torch.device("cpu")
    if not torch.cuda.is_available():
        raise UserError(f"trainer.device={setting}, but torch finds no GPU. Use trainer.device=cpu.")
    count = torch.cuda.device_count()
    if number and int(number) >= count:
        raise UserError(f"trainer.device={setting}, but the last GPU is cuda:{count - 1}.")
    _make_repeatable()
    return torch.device("cuda", int(number) if number else _worker_slot()[0] % count)


def _make_repeatable() -> None:
    os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")  # cuBLAS reads it when it is first used
    torch.use_deterministic_algorithms(True, warn_only=True)  # a user's layer may have no such algorithm
    torch.backends.cudnn.benchmark = False


@cache
def _worker_slot() -> tuple[int, filelock.BaseFileLock]:
    """Return the lowest number that no other process of this user holds, and the lock that holds it until exit."""
    for slot in itertools.count():
        lock = filelock.FileLock(Path(tempfile.gettempdir(), f"cbm-{getpass.getuser()}-gpu-{slot}.lock"))
        with suppress(filelock.Timeout):
            lock.acquire(blocking=False)
            break
    return slot, lock
