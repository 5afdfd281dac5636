"""From format 2 to format 3, in which a production run saves no weights of the life model."""

import json
from typing import Any

import yaml

from cbm.stored.kinds import KIND
from cbm.stored.upgrades.from_1 import Files

_REMOVED = {"status": ("learned_until",)}
_KEPT_FACTS = ("min_history", "targets", "response", "outline", "seen")


def config_from_2(config: dict[str, Any]) -> dict[str, Any]:
    """Upgrade a run's config.yaml or its model.yaml."""
    config = config | {"format": 3}
    if not isinstance(task := config.get("task"), dict) or task.get(KIND) != "production":
        return config
    if "model" in config:
        config["model"] = _models_from_2(config["model"])
    return _settings_from_2(config, task.get("horizon")) | {"task": _settings_from_2(task, task.get("horizon"))}


def _models_from_2(node: Any) -> Any:
    """A history match was fitted to the rates alone. It may be a member of an ensemble."""
    if not isinstance(node, dict):
        return node
    added = {"honour_measurements": False} if node.get(KIND) == "simulation" else {}
    return {key: _models_from_2(value) for key, value in node.items()} | added


def _settings_from_2(node: dict[str, Any], horizon: int | None) -> dict[str, Any]:
    node = dict(node)
    for group in _REMOVED.keys() & node.keys():
        node[group] = {key: value for key, value in node[group].items() if key not in _REMOVED[group]}
    if "half_taken" in node.get("neighbours", {}):  # a rule for new wells' interference, which None turned off
        neighbours = node["neighbours"] = dict(node["neighbours"])
        neighbours["drainage"] = neighbours.pop("half_taken") is not None
    if horizon and "tail" in node:  # naming a horizon turned the hand-over off
        node["tail"] = node["tail"] | {"hands_over": {"day": None, "month": None}}
    return node


def model_from_2(files: Files) -> Files:
    """Upgrade a model/ folder. The life model is adapted again when it is needed, so its weights are left out."""
    described: dict[str, Any] = config_from_2(yaml.safe_load(files["model.yaml"])) | {"files": {}}
    files = files | {"model.yaml": yaml.safe_dump(described, sort_keys=False).encode()}
    if described["task"][KIND] != "production":
        return files
    old = json.loads(files["fitted.json"])
    fitted = {key: old[key] for key in _KEPT_FACTS} | {
        "horizon": old.get("trained_horizon") or old["horizon"],
        "near_leads": 0 if old["life_alone"] else old["horizon"],
        "last_time": old.get("latest"),
    }
    kept = {path: content for path, content in files.items() if not path.startswith(("life/", "life_latest/"))}
    return kept | {"fitted.json": json.dumps(fitted).encode()}
