"""What goes wrong with a store, as one message with a remedy."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

import sqlalchemy

from cbm.errors import UserError

DATABASE_ERRORS = (sqlalchemy.exc.SQLAlchemyError, sqlite3.Error)
_OR_HERE = "or unset MLFLOW_TRACKING_URI to log to this folder"
_LOG_IN = f"Set MLFLOW_TRACKING_USERNAME and MLFLOW_TRACKING_PASSWORD, or MLFLOW_TRACKING_TOKEN; {_OR_HERE}."
# MLflow has one exception for all of these, so its words tell them apart.
_SERVER_FAULTS = {
    r"(?:error code |^)(401|403|UNAUTHENTICATED|PERMISSION_DENIED)": f"it refuses the login ({{}}). {_LOG_IN}",
    r"not in a valid JSON format": f"it answers with a web page, perhaps to log in. Check the address. {_LOG_IN}",
    r"(?:too many|error code) (\d{3})": f"it answers with error {{}}. Check the server and its address, {_OR_HERE}.",
    r"SSLError": "no secure connection could be made. Check the address, or set MLFLOW_TRACKING_SERVER_CERT_PATH.",
    r"API request to \S+ failed with": f"it does not answer. Start it, {_OR_HERE}.",
}
_DATABASE_FAULTS = {
    r"database is locked|file lock .* could not be acquired": "another program has locked it. Close that, or wait.",
    r"not a database|image is malformed": "it is damaged. Restore it from a copy, or move it aside to start anew.",
    r"readonly database|Permission denied|Read-only file": "it cannot be written. Make it and its folder writable.",
    r"No module named '(.+?)'": "it needs the Python package {}. Install that.",
    r"Failed to import DB": "its driver is missing. Install the one that the URL names, such as psycopg.",
    r"invalid interpolation syntax": "MLflow is installed under a path with a % in it. Install it elsewhere.",
}


class StoreError(UserError):
    """A store cannot be read or written, which is no fault of the fit in hand."""


@contextmanager
def using(store: str, *errors: type[Exception]) -> Iterator[None]:
    """Turn a database's errors, and the given ones, into one message."""
    caught: tuple[type[Exception], ...] = (*DATABASE_ERRORS, *errors)
    try:
        yield
    except caught as error:
        raise StoreError(f"Cannot use {store}: {_explain(error)}") from None


def _explain(error: Exception) -> str:
    text = str(error).partition(" Response body:")[0]  # which may be a whole web page
    for pattern, fault in (_SERVER_FAULTS | _DATABASE_FAULTS).items():
        if found := re.search(pattern, text):
            return fault.format(*found.groups())
    lines = [line for line in text.splitlines() if "autoflush" not in line] or [type(error).__name__]
    return f"{lines[0].rstrip('.')}. Check it, and the free disk space."
