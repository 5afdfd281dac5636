"""Reading a run's YAML files, which may name kinds and nothing else to build."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yaml

from cbm.errors import UserError, is_out_of_memory
from cbm.stored import kinds, upgrades
from cbm.stored.blueprints import is_directive
from cbm.stored.libraries import DISTRIBUTION

Config = dict[str, Any]
"""A resolved config, with the option chosen in each group under `choices`."""


def read_config(path: Path) -> Config:
    """A run's config.yaml, in the present format."""
    config = read_yaml(path)
    with readable(path):
        config = upgrades.upgraded_config(config)
    return vetted(config, path)


def read_yaml(path: Path) -> Config:
    with readable(path):
        return dict(yaml.safe_load(path.read_text(encoding="utf-8")))


def vetted(content: Config, path: Path) -> Config:
    if content.get("format") != upgrades.FORMAT:
        raise UserError(
            f"{path} has format {content.get('format')}, and this cbm reads up to {upgrades.FORMAT}. "
            f"Upgrade {DISTRIBUTION}."
        )
    reader = content["dataset"].get(kinds.KIND) if isinstance(content.get("dataset"), dict) else None
    for key, value in _entries(content):
        if is_directive(key) and key not in (kinds.KIND, kinds.VERSION, kinds.CLASS):
            raise UserError(f"{path} asks for {key}: {value}, which cbm never saves, so it is not loaded.")
        if key == kinds.KIND and str(value).startswith("dataset_") and value is not reader:
            raise UserError(f"{path} asks for {value} where no data are read, so it is not loaded.")
        interpolates = isinstance(value, str) and "${" in value
        if interpolates or (key in ("defaults", "hydra") and key in content):
            raise UserError(f"{path} holds an interpolation or a Hydra directive, so it is not loaded.")
    return content


def require_trust(content: Config, trust: kinds.Trust) -> None:
    """Refuse a document that names classes of packages that are not trusted, and name all of those at once."""
    paths = [str(value) for key, value in _entries(content) if key == kinds.CLASS]
    kinds.require_trust(paths, trust)


@contextmanager
def readable(path: Path) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # each library has its own errors for a damaged file
        if isinstance(error, UserError) or is_out_of_memory(error):
            raise
        reason = str(error).strip().partition("\n")[0]
        raise UserError(f"{path} is damaged or incomplete ({reason}). Copy the run again, or train it anew.") from None


def _entries(node: Any, key: str = "") -> Iterator[tuple[str, Any]]:
    """Every value at any depth, with the key above it."""
    yield key, node
    if isinstance(node, dict):
        for name, value in node.items():
            yield from _entries(value, str(name))
    elif isinstance(node, list):
        for value in node:
            yield from _entries(value, key)
