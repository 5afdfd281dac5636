"""A sweep's parent in MLflow."""

import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from cbm.runs.arguments import Arguments, key_of
from cbm.runs.parameters import as_key


@contextmanager
def sweep_parent(verb: str, arguments: Arguments) -> Iterator[dict[str, str]]:
    """The tags that put a run under it; none, where the command is no sweep."""
    if not arguments.is_sweep or {"--cfg", "-c", "--info"} & set(arguments.flags):
        yield {}
        return

    from cbm.runs.faults import StoreError
    from cbm.runs.tracking import PARENT, track

    given = {key_of(override): override.partition("=")[2] for override in arguments.divide(["hydra"])[1]}
    swept = [key for key, value in given.items() if arguments.is_swept(value) and key != "output_dir"]
    started = False
    try:
        name, share_data = f"sweep {' × '.join(swept)}".strip(), arguments.value("share_data") == "true"
        with track(name, {"command": verb, "sweep": ", ".join(swept)}, share_data=share_data) as parent:
            parent.log_params({as_key(key): value for key, value in given.items()})
            started = True
            yield {PARENT: parent.id}
    except StoreError as error:
        if verb == "train":
            raise
        print(f"cbm: this sweep is not logged to MLflow. {error}", file=sys.stderr)  # a saved run needs no store
    if not started:
        yield {}
    if verb == "train":
        folder = arguments.value("output_dir")
        place = shlex.quote(folder) if folder and Path(folder).expanduser().is_dir() else parent.id
        print(f"Compare the members:  cbm ablate sweep={place}")
