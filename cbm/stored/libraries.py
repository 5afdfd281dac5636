"""The versions of cbm and of its main libraries."""

from contextlib import suppress
from functools import cache
from importlib import metadata

from cbm import __version__

DISTRIBUTION = "cbm-forecast"  # the name `cbm` belongs to an unrelated package on PyPI
# Those that compute a fit. XGBoost goes by either name, and Chronos is an extra.
NUMERICAL = (
    "numpy",
    "pandas",
    "scipy",
    "numba",
    "scikit-learn",
    "torch",
    "torch-geometric",
    "xgboost",
    "xgboost-cpu",
    "chronos-forecasting",
)
_OTHERS = ("pyarrow", "safetensors", "skops", "hydra-core", "mlflow", "optuna")


@cache
def versions() -> dict[str, str]:
    """Return the version of cbm and of each of its main libraries that is installed."""
    found = {"cbm": __version__}
    for name in (*NUMERICAL, *_OTHERS):
        with suppress(metadata.PackageNotFoundError):
            found[name] = metadata.version(name)
    return found


def requirements() -> list[str]:
    """Return those versions as lines of a requirements.txt."""
    names = {"cbm": DISTRIBUTION}
    # A build's label, as in 2.13.0+cpu, is unknown to pip's index.
    return [f"{names.get(name, name)}=={version.partition('+')[0]}" for name, version in versions().items()]
