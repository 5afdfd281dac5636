"""A config as flat settings, each of them once."""

import re
from typing import Any

from cbm.runs.linking import GROUP_OF_ARGUMENT
from cbm.stored.blueprints import Blueprint, is_directive

_NOT_SETTINGS = ("choices", "task", "format", "report", "dry_run")  # the task's settings are top-level keys too
_OWN_SEEDS = ("split", "sample", "dataset")


def parameters(config: dict[str, Any]) -> dict[str, Any]:
    """Each group's option under the group's name, then each setting under its dotted key."""
    flat = _flatten({key: value for key, value in config.items() if key not in _NOT_SETTINGS})
    own = {key: value for key, value in flat.items() if not _is_copy(key, flat)}
    return config.get("choices", {}) | own


def as_key(text: str) -> str:
    """A user's name for something, as MLflow takes it in a key."""
    return re.sub(r"[^\w.-]", "_", text)[:200].strip(".") or "_"


def _is_copy(key: str, flat: dict[str, Any]) -> bool:
    """Whether it only repeats the setting that it follows. One that differs from that is a setting of its own."""
    root, *inner = key.split(".")
    followed = [
        ".".join([GROUP_OF_ARGUMENT[part], *inner[position + 1 :]])
        for position, part in enumerate(inner)
        if part in GROUP_OF_ARGUMENT
    ]
    if inner[-1:] == ["seed"] and root not in _OWN_SEEDS:
        followed.append("seed")
    if inner[-1:] == ["max_steps"] and root != "trainer":
        followed.append("trainer.max_steps")
    return any(other in flat and flat[other] == flat[key] for other in followed)


def _flatten(node: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in node.items():
        if isinstance(value, Blueprint):
            flat |= _flatten(value.arguments, f"{prefix}{key}.")
        elif isinstance(value, dict):
            flat |= _flatten(value, f"{prefix}{key}.")
        elif not is_directive(key):
            flat[f"{prefix}{key}"] = value
    return flat
