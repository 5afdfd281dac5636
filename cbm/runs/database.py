"""The SQLite file behind a local store. All use of MLflow's private modules and tables is here.

MLflow is imported late, since `cbm.runs.store` must set it up first.
"""

import shutil
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import sqlalchemy

from cbm.runs.addresses import sqlite_url
from cbm.runs.faults import StoreError

LOCK_SECONDS = 20  # as long as MLflow waits
_ARTIFACT_PATHS = {"experiments": "artifact_location", "runs": "artifact_uri", "logged_models": "artifact_location"}


def lacks_tables(database: Path) -> bool:
    """MLflow would migrate such a database as it opens it: in place, and with no copy."""
    from mlflow.store.db import utils

    return not utils._all_tables_exist(_engine(database))


def migrate(database: Path) -> None:
    """Create it, or bring it to this MLflow's schema. That is done aside, since half a migration is unusable."""
    from alembic.script import ScriptDirectory
    from mlflow import __version__
    from mlflow.store.db import utils

    revision = utils._get_schema_version(_engine(database))
    scripts = ScriptDirectory.from_config(utils._get_alembic_config(""))
    if revision == scripts.get_current_head():
        return
    if revision and revision not in {script.revision for script in scripts.walk_revisions()}:
        raise StoreError(
            f"Cannot use the MLflow store {database}: a newer MLflow than this one, {__version__}, wrote it. "
            "Run: pip install --upgrade mlflow"
        )
    with tempfile.TemporaryDirectory(dir=database.parent, prefix=".new-") as scratch:
        draft = Path(scratch, "draft.db")
        _copy(database, draft)
        if revision:
            kept = database.with_name(f"{database.name}.before-{__version__}")
            Path(shutil.copy(draft, Path(scratch, "kept.db"))).replace(kept)
            print(f"Migrating {database} to MLflow {__version__}. A copy as it was is kept in {kept}.", file=sys.stderr)
        utils._initialize_tables(_engine(draft))
        _copy(draft, database)


def follow_move(database: Path, artifacts: str) -> None:
    """MLflow keeps artifact paths absolute: point them here again after the folder has moved."""
    with closing(_connect(database)) as connection, connection:
        query = "SELECT DISTINCT artifact_location FROM experiments WHERE artifact_location LIKE 'file:%/mlartifacts'"
        for (old,) in connection.execute(query).fetchall():
            if old != artifacts and (database.parent / "mlartifacts").is_dir():
                for table, column in _ARTIFACT_PATHS.items():
                    connection.execute(
                        f"UPDATE {table} SET {column} = :new || substr({column}, length(:old) + 1) "
                        f"WHERE substr({column}, 1, length(:old)) = :old",
                        {"old": old, "new": artifacts},
                    )


def _copy(source: Path, target: Path) -> None:
    """In one transaction, so that it is consistent while other programs have either file open."""

    def give_up_if_locked(status: int, remaining: int, total: int) -> None:
        if status == sqlite3.SQLITE_BUSY:  # Python would try for ever
            raise sqlite3.OperationalError("database is locked")

    with closing(_connect(source)) as reading, closing(_connect(target)) as writing:
        reading.backup(writing, progress=give_up_if_locked)


def _connect(database: Path) -> sqlite3.Connection:
    return sqlite3.connect(database, timeout=LOCK_SECONDS)


def _engine(database: Path) -> sqlalchemy.Engine:
    waits = {"timeout": LOCK_SECONDS}
    return sqlalchemy.create_engine(sqlite_url(database), poolclass=sqlalchemy.NullPool, connect_args=waits)
