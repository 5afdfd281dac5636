"""A sweep's parent in MLflow."""

import shlex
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

    from cbm.runs.tracking import PARENT, track

    given = {key_of(override): override.partition("=")[2] for override in arguments.divide(["hydra"])[1]}
    swept = [key for key, value in given.items() if arguments.is_swept(value) and key != "output_dir"]
    with track(f"sweep {' × '.join(swept)}".strip(), {"command": verb, "sweep": ", ".join(swept)}) as parent:
        parent.log_params({as_key(key): value for key, value in given.items()})
        yield {PARENT: parent.id}
    if verb == "train":
        folder = arguments.value("output_dir")
        place = shlex.quote(folder) if folder and Path(folder).expanduser().is_dir() else parent.id
        print(f"Compare the members:  cbm ablate sweep={place}")
