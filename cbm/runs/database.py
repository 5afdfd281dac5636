"""The SQLite file behind a local store. MLflow has no interface for this work, so its tables are read here directly.

MLflow is imported late, since `cbm.runs.store` must set it up first.
"""

import re
import shutil
import sqlite3
import sys
import tempfile
from contextlib import closing, suppress
from functools import cache
from importlib import resources
from pathlib import Path
from urllib.parse import urlparse
from urllib.request import url2pathname

from cbm.runs.addresses import sqlite_url
from cbm.runs.faults import StoreError

LOCK_SECONDS = 20  # as long as MLflow waits
_ARTIFACT_PATHS = (
    ("experiments", "artifact_location"),
    ("runs", "artifact_uri"),
    ("logged_models", "artifact_location"),
    ("model_versions", "source"),
    ("model_versions", "storage_location"),
    ("trace_tags", "value"),
)
_RUN_OR_MODEL = re.compile(r"(?P<folder>.*/mlartifacts)/(?P<own>(models/m-)?[0-9a-f]{32})/")


def migrate(database: Path) -> None:
    """Create the database, or bring it to this MLflow's schema, unless it has that already.

    MLflow would do so as it opens the file: in place, and with no copy. Half a migration is unusable, so here it is
    done on a draft.
    """
    from mlflow import __version__, db

    revision = _revision_of(database)
    if revision and revision == _known_revisions()[0]:
        return
    if revision and revision not in _known_revisions():
        raise StoreError(
            f"Cannot use the MLflow store {database}: a newer MLflow than this one, {__version__}, wrote it. "
            "Run: pip install --upgrade mlflow"
        )
    with tempfile.TemporaryDirectory(dir=database.parent, prefix=".new-", ignore_cleanup_errors=True) as scratch:
        draft = Path(scratch, "draft.db")
        _copy(database, draft)
        if revision:
            kept = database.with_name(f"{database.name}.before-{__version__}")
            Path(shutil.copy(draft, Path(scratch, "kept.db"))).replace(kept)
            print(f"Migrating {database} to MLflow {__version__}. A copy as it was is kept in {kept}.", file=sys.stderr)
        db.commands.main(["upgrade", sqlite_url(draft)], standalone_mode=False)  # `mlflow db upgrade`
        _copy(draft, database)


def _revision_of(database: Path) -> str | None:
    with closing(_connect(database)) as connection:
        if not connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'alembic_version'").fetchone():
            return None
        return connection.execute("SELECT max(version_num) FROM alembic_version").fetchone()[0]


@cache
def _known_revisions() -> list[str]:
    """Return the revisions of the schema that this MLflow knows, the newest first."""
    from alembic.script import ScriptDirectory

    scripts = ScriptDirectory(str(resources.files("mlflow") / "store" / "db_migrations"))
    return [script.revision for script in scripts.walk_revisions()]


def follow_move(database: Path) -> str:
    """Point the store's artifact paths, which MLflow keeps absolute, at the mlartifacts/ folder beside it.

    Only paths inside a place where that same folder stood earlier are changed.

    Returns:
        The folder's URI.
    """
    folder = database.parent / "mlartifacts"
    note = database.with_name(f".{database.name}.location")  # it shows a move even before any run has a file
    noted = note.read_text("utf-8") if note.exists() else None
    with closing(_connect(database)) as connection, connection:
        for old in {*_earlier_locations(connection, folder), noted} - {None, folder.as_uri()}:
            _replace_folder(connection, str(old), folder.as_uri())
            _replace_folder(connection, url2pathname(urlparse(str(old)).path), str(folder))
    if noted != folder.as_uri():
        with suppress(OSError):  # a read-only store can still be read
            note.write_text(folder.as_uri(), "utf-8")
    return folder.as_uri()


def _earlier_locations(connection: sqlite3.Connection, folder: Path) -> set[str]:
    """Find the folders in which the store looks for a run or a model whose files are in fact in `folder`."""
    found = set()
    for table, column in _ARTIFACT_PATHS:
        query = f"SELECT {column} FROM {table} WHERE {column} LIKE 'file:%' AND instr({column}, ?) != 1"
        for (uri,) in connection.execute(query, [f"{folder.as_uri()}/"]):
            if (parts := _RUN_OR_MODEL.match(uri)) and (folder / parts["own"]).is_dir():
                found.add(parts["folder"])
    return found


def _replace_folder(connection: sqlite3.Connection, old: str, new: str) -> None:
    for table, column in _ARTIFACT_PATHS:
        connection.execute(
            f"UPDATE {table} SET {column} = :new || substr({column}, length(:old) + 1) "
            f"WHERE instr({column} || '/', :old || '/') = 1",
            {"old": old, "new": new},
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
