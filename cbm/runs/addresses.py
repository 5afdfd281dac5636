"""The URLs of stores and studies."""

import re
from pathlib import Path
from urllib.parse import quote

SQLITE = "sqlite:///"


def sqlite_url(database: Path) -> str:
    """Only what would be misread is escaped, so that messages show a path that its owner knows."""
    return SQLITE + re.sub("[%?{}]", lambda found: quote(found[0]), str(database))


def with_escaped_login(url: str) -> str:
    """Libraries would take part of a password with @, # or a space for the host, and print it."""
    return re.sub("(?<=://)[^/]*(?=@)", lambda login: quote(login[0], safe="%:"), url, count=1)
