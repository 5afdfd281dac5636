"""Which code made a run."""

import platform
import subprocess
from functools import cache
from pathlib import Path

from cbm.runs.sources import PACKAGE
from cbm.stored.libraries import versions


def provenance() -> dict[str, str]:
    """As MLflow's tags. Its own tag has the commit of the user's project or, failing that, of cbm's clone."""
    tags = {f"version.{name}": version for name, version in versions().items()}
    tags["version.python"] = platform.python_version()
    own = ""
    if (PACKAGE.parent / ".git").exists():
        own = _git(PACKAGE.parent, "describe", "--always", "--abbrev=40", "--exclude=*", "--dirty")
    # Only the commit is asked of the working folder: git runs a repository's own hooks to look for changes.
    commit = _git(Path.cwd(), "rev-parse", "HEAD") or own.removesuffix("-dirty")
    commits = {"mlflow.source.git.commit": commit, "version.cbm.commit": own}
    return tags | {name: text for name, text in commits.items() if text}


@cache
def _git(folder: Path, *words: str) -> str:
    """Empty where there is no git, no repository or no commit."""
    try:
        return subprocess.run(["git", *words], cwd=folder, capture_output=True, text=True, check=True).stdout.strip()
    except (OSError, subprocess.CalledProcessError):
        return ""
