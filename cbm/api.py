"""`cbm.train` and `cbm.load`: the commands' own work, from Python."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from cbm.threads import sleep_while_waiting

sleep_while_waiting()

from cbm.library.run import Run  # noqa: E402
from cbm.library.training import fit, title_of  # noqa: E402
from cbm.runs.references import open_run  # noqa: E402
from cbm.stored.folder import new_name  # noqa: E402
from cbm.stored.kinds import Trust  # noqa: E402
from cbm.task import Data  # noqa: E402


def train(
    data: Data,
    model: Any = None,
    *,
    split: Any = None,
    trainer: Any = None,
    graph: Any = None,
    impute: Any = None,
    init: Run | str | Path | None = None,
    overrides: Sequence[str] = (),
    trust: Trust = None,
    track: bool = False,
    **settings: Any,
) -> Run:
    """Fit a model and score it on held-out data, with the defaults of `cbm train`.

    Each group takes the name of an option, an object, or a dict of changes to its default option. `settings` are the
    plain keys, such as `horizon=6` or `backtest={"stride": 7}`, and `overrides` are words of the command line.
    With `track=True` the run is saved under outputs/ and logged to MLflow.
    """
    from cbm.runs.from_python import compose_call

    groups = {"model": model, "split": split, "trainer": trainer, "graph": graph, "impute": impute}
    config = compose_call(
        data, {name: given for name, given in groups.items() if given is not None}, overrides, settings
    )
    source = init if init is None or isinstance(init, Run) else load(init, trust)
    title = title_of(config, data)
    if not track:
        return fit(config, data, title, source)

    from cbm.runs.record import record_training

    folder = Path(config["output_dir"] or new_name(config["choices"]["model"]))
    return record_training(config, data, folder, title, {}, source)


def load(run: str | Path, trust: Trust = None) -> Run:
    """A run's folder, its model/ folder alone, or an MLflow run id.

    `trust` names the packages, besides cbm, whose classes it may build.
    """
    return open_run(str(run), trust)
