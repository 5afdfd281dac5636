"""Opening the MLflow store. Import MLflow only through this module, which turns its telemetry off first."""

import logging
import os
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import filelock

from cbm.errors import UserError
from cbm.paths import OUTPUTS

os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"
os.environ["MLFLOW_MODEL_CATALOG_URI"] = ""
os.environ["MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT"] = "true"  # the URL may hold credentials
os.environ.setdefault("MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR", "false")
os.environ.setdefault("MLFLOW_LOGGING_LEVEL", "WARNING")

import mlflow
import requests
import sqlalchemy

SQLITE = "sqlite:///"
PROBE_SECONDS = 4
DATABASE_ERRORS = (sqlalchemy.exc.SQLAlchemyError, sqlite3.Error)
_ARTIFACT_PATHS = {"experiments": "artifact_location", "runs": "artifact_uri", "logged_models": "artifact_location"}
logging.getLogger("alembic").setLevel(logging.WARNING)
logging.getLogger("mlflow.store.db.utils").setLevel(logging.CRITICAL)  # it prints the traceback of what it raises


class StoreError(UserError):
    """A store cannot be read or written, which is no fault of the fit in hand."""


@contextmanager
def using(store: str, *errors: type[Exception]) -> Iterator[None]:
    """Turn a database's errors, and the given ones, into one message."""
    caught: tuple[type[Exception], ...] = (*DATABASE_ERRORS, *errors)
    try:
        yield
    except caught as error:
        lines = [line for line in str(error).splitlines() if "autoflush" not in line] or [type(error).__name__]
        raise StoreError(f"Cannot use {store}: {lines[0].rstrip('.')}. Check it, and the free disk space.") from None


def tracking_uri() -> str:
    uri = os.environ.get("MLFLOW_TRACKING_URI") or f"{SQLITE}{OUTPUTS / 'mlflow.db'}"
    return SQLITE + str(Path(uri.removeprefix(SQLITE)).resolve()) if uri.startswith(SQLITE) else uri


def is_local() -> bool:
    """Whether the store is a file on this machine, and not a server."""
    return tracking_uri().startswith(SQLITE)


def open_store() -> tuple[mlflow.MlflowClient, str]:
    """A client, and the id of the MLflow experiment that runs go to."""
    uri, name = tracking_uri(), os.environ.get("MLFLOW_EXPERIMENT_NAME", "cbm")
    with using(f"the MLflow store {uri}", mlflow.MlflowException, ImportError):
        if not uri.startswith(SQLITE):
            _probe(uri)
            client = mlflow.MlflowClient(uri)
            return client, _experiment(client, name, None)
        database = Path(uri.removeprefix(SQLITE))
        database.parent.mkdir(parents=True, exist_ok=True)
        artifacts = (database.parent / "mlartifacts").as_uri()
        with filelock.FileLock(database.with_name(f".{database.name}.lock")):
            if not database.exists():
                create_database(database)
            client = mlflow.MlflowClient(uri)
            _follow_move(database, artifacts)
            return client, _experiment(client, name, artifacts)


def _experiment(client: mlflow.MlflowClient, name: str, artifacts: str | None) -> str:
    if client.get_experiment_by_name(name) is None:
        try:
            return client.create_experiment(name, artifacts, {"mlflow.experimentKind": "custom_model_development"})
        except mlflow.MlflowException:
            if client.get_experiment_by_name(name) is None:  # else another worker was first
                raise
    experiment = client.get_experiment_by_name(name)
    if experiment is None or experiment.lifecycle_stage != "active":
        raise UserError(f"MLflow's experiment '{name}' was deleted. Restore it, or set MLFLOW_EXPERIMENT_NAME.")
    return experiment.experiment_id


def _probe(uri: str) -> None:
    """MLflow would retry a dead server for minutes."""
    try:
        if uri.startswith(("http://", "https://")):
            requests.get(f"{uri.rstrip('/')}/health", timeout=PROBE_SECONDS)
        elif uri.startswith(("postgresql", "mysql")):
            sqlalchemy.create_engine(uri, connect_args={"connect_timeout": PROBE_SECONDS}).connect().close()
    except requests.exceptions.SSLError:
        pass  # it answers, and MLflow has certificate settings of its own
    except (requests.RequestException, sqlalchemy.exc.DBAPIError):
        raise StoreError(
            f"The MLflow server at {uri} does not answer. Start it, or unset MLFLOW_TRACKING_URI to log to this folder."
        ) from None


def create_database(database: Path) -> None:
    """Migrate a scratch database and move it into place, since an interrupted migration leaves one unusable."""
    from mlflow.store.db.utils import _initialize_tables

    with tempfile.TemporaryDirectory(dir=database.parent, prefix=".new-") as scratch:
        engine = sqlalchemy.create_engine(f"{SQLITE}{scratch}/mlflow.db")
        _initialize_tables(engine)
        engine.dispose()
        Path(scratch, "mlflow.db").rename(database)


def _follow_move(database: Path, artifacts: str) -> None:
    """MLflow keeps artifact paths absolute: point them here again after the folder has moved."""
    with closing(sqlite3.connect(database, timeout=60)) as connection, connection:
        query = "SELECT DISTINCT artifact_location FROM experiments WHERE artifact_location LIKE 'file:%/mlartifacts'"
        for (old,) in connection.execute(query).fetchall():
            if old != artifacts and (database.parent / "mlartifacts").is_dir():
                for table, column in _ARTIFACT_PATHS.items():
                    connection.execute(
                        f"UPDATE {table} SET {column} = :new || substr({column}, length(:old) + 1) "
                        f"WHERE substr({column}, 1, length(:old)) = :old",
                        {"old": old, "new": artifacts},
                    )
