"""The versions of cbm and of its main libraries."""

from contextlib import suppress
from functools import cache
from importlib import metadata

from cbm import __version__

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
_OTHERS = ("pyarrow", "safetensors", "hydra-core", "mlflow", "optuna")


@cache
def versions() -> dict[str, str]:
    """Of those that are installed, by their names for pip."""
    found = {"cbm": __version__}
    for name in (*NUMERICAL, *_OTHERS):
        with suppress(metadata.PackageNotFoundError):
            found[name] = metadata.version(name)
    return found
