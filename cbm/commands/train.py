"""cbm train"""

from functools import partial

from cbm.errors import UserError
from cbm.runs.arguments import Arguments
from cbm.runs.launch import Call, launch
from cbm.runs.sweeps import sweep_parent
from cbm.stored.blueprints import build
from cbm.stored.documents import read_config


def main(args: list[str]) -> None:
    arguments = Arguments.parse(args)
    folder = arguments.config_dir
    if folder and ((folder / "metrics.json").exists() or (folder / "model" / "model.yaml").exists()):
        for path in folder.glob("*.yaml"):
            read_config(path)  # a run may be a stranger's, so it is vetted before Hydra reads it
    with sweep_parent("train", arguments) as tags:
        launch("train", arguments, partial(_train, tags))


def _train(tags: dict[str, str], call: Call) -> None:
    from cbm.library.training import title_of
    from cbm.runs.record import record_training
    from cbm.runs.references import open_run
    from cbm.runs.terminal import show
    from cbm.stored.folder import new_name

    config = call.config
    if config["dataset"] is None:
        raise UserError("That run was trained on data in memory, so its config names no files. Repeat it from Python.")
    folder = call.output_dir or new_name(config["choices"]["model"])
    data = build(config["dataset"], config["trust"])
    source = None if config.get("init") is None else open_run(str(config["init"]), config["trust"], with_data=False)
    run = record_training(config, data, folder, title_of(config, data, call.label), tags, source)
    show(run.result, folder, run.id, run.title if call.in_sweep else "")
