"""Writing an output folder, so that it is either whole or plainly unfinished."""

import json
import math
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import Any

import filelock
import yaml

from cbm.errors import UserError, redact
from cbm.paths import OUTPUTS, require_writable
from cbm.tables import write_csv
from cbm.task import Result

UNFINISHED, LOCK = ".unfinished", ".lock"


def new_name(*words: str) -> Path:
    stem = "-".join([f"{datetime.now():%Y%m%d-%H%M%S}", *words, secrets.token_hex(2)])
    return OUTPUTS / stem.replace("/", "-")


def is_whole(folder: Path) -> bool:
    return (folder / "metrics.json").is_file() and not (folder / UNFINISHED).exists()


def contents(folder: Path) -> list[Path]:
    return [path for path in folder.iterdir() if path.name not in (UNFINISHED, LOCK)]


def require_empty(folder: Path) -> None:
    if folder.is_dir() and contents(folder):
        raise UserError(f"{folder} is not empty, and nothing is ever overwritten. Give another output_dir.")


@contextmanager
def claim(folder: Path) -> Iterator[None]:
    """Keep other commands out of a folder."""
    require_writable(folder)
    created = not folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    lock = filelock.FileLock(folder / LOCK, blocking=False)
    try:
        lock.acquire()
    except filelock.Timeout:
        raise UserError(f"Another command is writing to {folder}. Wait for it, or give another output_dir.") from None
    try:
        yield
    finally:
        lock.release()
        with suppress(OSError):
            (folder / LOCK).unlink(missing_ok=True)
            if created:
                folder.rmdir()  # only where nothing was written


@contextmanager
def writing(folder: Path) -> Iterator[Path]:
    """A folder to write into, whose files move to `folder` once all are written."""
    with claim(folder):
        require_empty(folder)
        staging = folder / UNFINISHED
        shutil.rmtree(staging, ignore_errors=True)
        staging.mkdir()
        try:
            yield staging
        except BaseException:
            shutil.rmtree(staging, ignore_errors=True)
            raise
        for path in contents(staging):
            path.rename(folder / path.name)
        staging.rmdir()


def write_yaml(content: Any, path: Path) -> None:
    path.write_text(redact(yaml.safe_dump(content, sort_keys=False, allow_unicode=True)), encoding="utf-8")


def write_tables(result: Result, folder: Path) -> None:
    for name, table in result.files.items():
        if name.endswith(".parquet"):
            table.to_parquet(folder / name, index=False, compression="zstd")
        else:
            write_csv(table, folder / name)


def finite(metrics: dict[str, float]) -> dict[str, float]:
    """Leave out what is undefined, such as R² of a constant: JSON has no NaN."""
    return {name: float(value) for name, value in metrics.items() if math.isfinite(value)}


def write_metrics(metrics: dict[str, float], folder: Path) -> None:
    (folder / "metrics.json").write_text(json.dumps(finite(metrics), indent=1) + "\n")


def read_metrics(folder: Path) -> dict[str, float]:
    return json.loads((folder / "metrics.json").read_text())
