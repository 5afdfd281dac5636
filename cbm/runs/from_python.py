"""The config of a call from Python: names go through Hydra as on the command line, and objects take their places."""

from collections.abc import Callable, Sequence
from typing import Any

from omegaconf import OmegaConf

from cbm.errors import UserError
from cbm.runs.arguments import Arguments, quoted
from cbm.runs.launch import compose_unresolved, plain_config, plain_errors
from cbm.stored.blueprints import configured, planned
from cbm.stored.documents import Config
from cbm.task import Data

_ARGUMENTS = {"trainer": "trainer", "graph": "graph", "impute": "imputer", "recipe": "recipe"}  # of a model


def compose_call(data: Data, groups: dict[str, Any], overrides: Sequence[str], settings: dict[str, Any]) -> Config:
    if not isinstance(task := getattr(data, "task", None), str):
        raise UserError(f"cbm.train takes what cbm.read_field, or another reader, returns; not {type(data).__name__}.")
    names = [f"{group}={quoted(name)}" for group, name in groups.items() if isinstance(name, str)]
    words = Arguments.parse([overrides] if isinstance(overrides, str) else list(overrides))
    classes: dict[str, Callable] = {}
    with plain_errors():
        config, context = compose_unresolved("train", [f"task={task}", *names, *words.overrides], words.config_dir)
        for key, given in (groups | settings).items():
            if key not in config:
                raise UserError(f"There is no setting {key} under task={task}. `cbm train --cfg job` lists them.")
            node = configured(planned(given), classes)
            if key in groups and not isinstance(given, str | dict):
                OmegaConf.update(config, key, _following(node, key, groups | settings), merge=False, force_add=True)
                context.runtime.choices[key] = type(given).__name__
            elif key not in groups or isinstance(given, dict):
                OmegaConf.update(config, key, node)
        resolved = plain_config(config, context)
    resolved["choices"]["dataset"] = None
    return planned(resolved | {"dataset": None}, classes=classes)


def _following(node: Any, group: str, given: dict[str, Any]) -> Any:
    """An object's settings, in which a trainer, graph, imputer or seed gives way to one that the call names."""
    if not isinstance(node, dict) or group == "split":
        return node
    followed = {argument: f"${{{name}}}" for name, argument in (_ARGUMENTS | {"seed": "seed"}).items() if name in given}
    return {key: followed.get(key) or _following(value, group, given) for key, value in node.items()}
