"""Wells' logs, and the measurements that a model is to predict from them."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

import numpy as np
import pandas as pd

GAS_CONTENT = "gas_content"
ELASTIC = ("vp", "vs", "density")
CURVE_UNITS = {
    "vp": "m/s",
    "vs": "m/s",
    "density": "g/cm3",
    "gr": "API",
    "resistivity": "ohm.m",
    "neutron": "fraction",
    "pef": "b/e",
}
REACH = 0.5  # m: a log reading speaks for depths this near to it
_TABLES = ("curves", "cores", "wells")
_FACTS = ("name", "target", "unit", "notes", "block_seed")


@dataclass(frozen=True, eq=False)
class Logs:
    curves: pd.DataFrame
    """`well, depth`, then a column a log. Sorted, with one row for each well and depth."""
    cores: pd.DataFrame
    """`well, depth, actual`: the measured target, sorted. Each lies within `REACH` of a row of `curves`."""
    wells: pd.DataFrame
    """`well, x, y, top` where they are known. `top` is the depth of the horizon that is picked on the seismic."""
    name: str
    target: str = GAS_CONTENT
    unit: str = "m3/t"
    notes: tuple[str, ...] = ()
    block_seed: int | None = None
    """Of the simulated block that the wells were drilled in, whose survey can be made again from it."""

    task: ClassVar[str] = "gas_content"

    @property
    def simulated(self) -> bool:
        return self.block_seed is not None

    @property
    def cored_wells(self) -> list[str]:
        return sorted(self.cores["well"].unique())

    def cores_of(self, wells: Sequence[str]) -> pd.DataFrame:
        return self.cores[self.cores["well"].isin(wells)].reset_index(drop=True)

    def digest(self) -> str:
        hashes = (pd.util.hash_pandas_object(getattr(self, name), index=False).to_numpy() for name in _TABLES)
        return hashlib.sha256(b"".join(map(np.ndarray.tobytes, hashes))).hexdigest()[:16]

    def save(self, folder: Path) -> None:
        for name in _TABLES:
            getattr(self, name).to_parquet(folder / f"{name}.parquet", index=False, compression="zstd")
        (folder / "logs.json").write_text(json.dumps({name: getattr(self, name) for name in _FACTS}))

    @classmethod
    def load(cls, folder: Path) -> "Logs":
        facts = json.loads((folder / "logs.json").read_text())
        tables = {name: pd.read_parquet(folder / f"{name}.parquet") for name in _TABLES}
        return cls(**tables, **facts | {"notes": tuple(facts["notes"])})


def gap_to(depths: np.ndarray, at: np.ndarray) -> np.ndarray:
    """How far each of `at` lies from the nearest of the sorted `depths`."""
    padded = np.concatenate([[-np.inf], depths, [np.inf]])
    after = np.searchsorted(padded, at)
    return np.minimum(padded[after] - at, at - padded[after - 1])
