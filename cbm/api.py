"""`cbm.train` and `cbm.load`: the commands' own work, from Python."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from cbm.errors import UserError
from cbm.estimators import is_estimator
from cbm.library.run import Run
from cbm.library.training import UnscoredRun, fit, title_of
from cbm.runs.references import open_run
from cbm.stored.folder import new_name
from cbm.stored.kinds import Trust
from cbm.task import Data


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
    `model` may also be a scikit-learn regressor, for a field.
    With `track=True` the run is saved under outputs/ and logged to MLflow.
    """
    from cbm.runs.from_python import compose_call

    if is_estimator(type(model)) and getattr(data, "task", None) == "production":
        from cbm.production.models.scikit import Sklearn

        model = Sklearn(model)
    groups = {"model": model, "split": split, "trainer": trainer, "graph": graph, "impute": impute}
    config = compose_call(
        data, {name: given for name, given in groups.items() if given is not None}, overrides, settings
    )
    start = config["init"] if init is None else init
    source = start if start is None or isinstance(start, Run) else load(start, trust or config["trust"])
    if start is not None and not isinstance(start, Run):
        config["init"] = str(start)
    title = title_of(config, data)
    if not track:
        if config["output_dir"]:
            raise UserError("output_dir goes with track=True. Without it, call save(folder) on the run.")
        try:
            return fit(config, data, title, source)
        except UnscoredRun as error:
            error.add_note("The fitted model is kept in this exception's `run`, which can be saved.")
            raise

    from cbm.runs.record import record_training

    folder = Path(config["output_dir"] or new_name(config["choices"]["model"])).expanduser()
    return record_training(config, data, folder, title, {}, source)


def load(run: str | Path, trust: Trust = None) -> Run:
    """A run's folder, its model/ folder alone, or an MLflow run id.

    `trust` names the packages, besides cbm, whose classes it may build.
    """
    return open_run(str(run), trust)
