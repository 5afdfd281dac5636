"""Checkpoints, from which a fit that was killed goes on to the result that it would have had."""

import os
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Any

SECONDS = 5.0  # of training between checkpoints, at least. A shorter fit writes none.

_folder: ContextVar[Callable[[], Path] | None] = ContextVar("checkpoint folder", default=None)


@contextmanager
def checkpointing(parent: Path, key: Callable[[], str]) -> Iterator[None]:
    """Let the fits inside the block write checkpoints, and resume from those of an earlier, unfinished block.

    The checkpoints are deleted when the block finishes.

    Args:
        parent: Where the checkpoints of all runs lie. It is made when the first is written.
        key: Returns a hash of all that decides the fits. It is called only if a network is trained.
    """
    folder = cache(lambda: parent / key())
    token = _folder.set(folder)
    try:
        yield
    finally:
        _folder.reset(token)
    if folder.cache_info().currsize:
        shutil.rmtree(folder(), ignore_errors=True)


class Checkpoint:
    """The checkpoint of one fit. Outside `checkpointing` it keeps nothing.

    Args:
        identity: Tells this fit from the others of its run.
    """

    def __init__(self, identity: Callable[[], str]) -> None:
        folder = _folder.get()
        self.path = folder and folder() / f"{identity()}.pt"
        self.saved_at = time.monotonic()

    def read(self) -> dict[str, Any] | None:
        """Return the state that an earlier start of this fit wrote, if there is one."""
        import torch

        if not (self.path and self.path.exists()):
            return None
        try:
            return torch.load(self.path, map_location="cpu", weights_only=True)  # which runs no code
        except Exception:  # torch has many errors for a damaged file
            print(f"The checkpoint {self.path} cannot be read, so the fit starts again.", file=sys.stderr)
            return None

    def write_if_due(self, state: Callable[[], dict[str, Any]], last: bool) -> None:
        """Write `state()` if `SECONDS` have passed, or if this is the `last` epoch of a fit that has a checkpoint."""
        import torch

        if self.path and (time.monotonic() - self.saved_at >= SECONDS or (last and self.path.exists())):
            self.path.parent.mkdir(parents=True, exist_ok=True)
            draft = self.path.with_suffix(f".{os.getpid()}")
            torch.save(state(), draft)
            draft.replace(self.path)
            self.saved_at = time.monotonic()
