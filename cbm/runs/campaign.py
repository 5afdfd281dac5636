"""The folder and the MLflow parent run of an experiment or a study, which can be taken up again."""

import json
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from cbm.errors import UserError
from cbm.runs.faults import StoreError
from cbm.runs.tracking import Logged, track
from cbm.stored.folder import claim, contents

_MARK = "campaign.json"


@contextmanager
def campaign(command: str, name: str, folder: Path, identity: str, edition: str = "") -> Iterator[Logged]:
    """`identity` must be the same for the folder to be resumed, and `edition` too for its MLflow run to be."""
    with claim(folder):
        mark, draft = folder / _MARK, folder / f".{_MARK}"
        earlier = json.loads(mark.read_text()) if mark.exists() else {}
        if set(contents(folder)) - {draft} and earlier.get("identity") != identity:
            raise UserError(
                f"{folder} holds other work, or this {command} with other settings or data. Give another output_dir."
            )
        resumed = earlier.get("run") if earlier.get("edition", "") == edition else None
        try:
            with track(name, {"command": command, "folder": str(folder)}, resumed) as run:
                draft.write_text(json.dumps({"identity": identity, "edition": edition, "run": run.id}))
                draft.replace(mark)
                yield run
        except StoreError as error:
            if not mark.exists():
                raise
            resume = f"resume with output_dir={shlex.quote(str(folder))}"
            raise StoreError(f"{error} What finished is kept: {resume}") from None
