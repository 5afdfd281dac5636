"""Verbs to commands. Nothing heavy is imported until a verb needs it."""

import atexit
import gc
import importlib
import sys

from cbm import __version__
from cbm.errors import OUT_OF_MEMORY, UserError, is_out_of_memory, redact
from cbm.streams import print_any_character

VERBS = {
    "train": ("Fit a model, score it on held-out data, save a run; -m sweeps", "model=gcn_bigru horizon=90"),
    "eval": ("Score a saved run again, on its own data or on other data", "run=FOLDER_OR_ID split=wells"),
    "predict": ("Use a saved run: a forecast, a gas-content map, a surrogate's answer", "run=FOLDER_OR_ID horizon=365"),
    "optimize": ("Recommend decisions from a saved run", "run=FOLDER_OR_ID horizon=730 water_limit=80 least_bhp=0.2"),
    "ablate": ("Run a named experiment, arms by seeds", "experiment=components hydra/launcher=joblib"),
    "tune": ("Search settings with Optuna", "model=gcn_bigru trials=20 workers=2"),
    "check": ("Read a dataset, say what was understood, write it back clean", "dataset=table dataset.production=FILE"),
    "simulate": ("Run a reservoir simulation and write its tables", "scenario=baiyanghe"),
    "pretrain": ("Make the life model's weights from simulation", "output_dir=weights"),
    "ui": ("Open MLflow's UI on this folder's runs", "port=5000"),
}
USAGE = "\n".join(
    [
        "Usage: cbm COMMAND [group=option] [key=value] ...\n",
        *(f"  {verb:<9}{purpose}" for verb, (purpose, _) in VERBS.items()),
        "\nYour own wells:  cbm train dataset=table dataset.production=FILE dataset.wells=FILE",
        "A command's keys and options:  cbm COMMAND --help",
    ]
)


def main(argv: list[str] | None = None) -> int:
    print_any_character()
    verb, *args = (sys.argv[1:] if argv is None else argv) or ["--help"]
    if verb in ("-h", "--help", "help"):
        print(USAGE)
        return 0
    if verb == "--version":
        print("cbm", __version__)
        return 0
    if verb not in VERBS:
        print(f"cbm: '{verb}' is not a command. Use one of: {', '.join(VERBS)}.", file=sys.stderr)
        return 2
    try:
        if {"-h", "--help"} & set(args):
            from cbm.commands.usage import usage

            print(usage(verb, *VERBS[verb]))
        else:
            _collect_rarely()
            from cbm.runs.launch import plain_errors

            _quieten_libraries()
            with plain_errors():
                importlib.import_module(f"cbm.commands.{verb}").main(args)
    except PermissionError as error:
        print(f"cbm: {redact(str(error))}. Change its permissions, or work in a folder of your own.", file=sys.stderr)
        return 1
    except Exception as error:
        if not (is_out_of_memory(error) or isinstance(error, UserError | OSError)):
            raise
        print(f"cbm: {OUT_OF_MEMORY if is_out_of_memory(error) else redact(str(error))}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("cbm: interrupted.", file=sys.stderr)
        return 130
    return 0


def _collect_rarely() -> None:
    """The libraries make a million lasting objects, and searching them for garbage took a fifth of a small command."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)


def _quieten_libraries() -> None:
    import logging
    import warnings

    logging.getLogger("matplotlib").setLevel(logging.WARNING)  # Hydra would print its news among the results
    warnings.filterwarnings("ignore", "`torch.jit.script`")  # torch-geometric calls it, for layers that cbm never uses
