"""Older formats, upgraded as data, one format at a time.

Each module spells out the values of its own format. None reads a default from the rest of cbm, since a default may
change and a saved run must not.
"""

from typing import Any

from cbm.stored.upgrades.from_1 import Files, config_from_1, lost_from_1, model_from_1
from cbm.stored.upgrades.from_2 import config_from_2, model_from_2

__all__ = ["FORMAT", "Files", "lost_from_1", "upgraded_config", "upgraded_model"]

FORMAT = 3


def upgraded_config(config: dict[str, Any]) -> dict[str, Any]:
    """Return a run's or a study's saved config in the present format. One of a later format is returned as it is."""
    if "format" not in config:
        config = config_from_1(config)
    return config_from_2(config) if config["format"] == 2 else config


def upgraded_model(files: Files, saved_format: int) -> Files:
    """Return the files of a model/ folder of format 1 or 2, by path, in the present format."""
    return model_from_2(model_from_1(files) if saved_format == 1 else files)
