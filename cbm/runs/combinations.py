"""Expanding a sweep's command line into the config of each member, without running any."""

import itertools

import hydra
from hydra.core.global_hydra import GlobalHydra
from hydra.core.hydra_config import HydraConfig
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override
from omegaconf import DictConfig, OmegaConf

from cbm.errors import UserError
from cbm.runs.arguments import Arguments
from cbm.runs.launch import Call, call_of, overrides_of, own_hydra


def compose_sweep(arguments: Arguments) -> tuple[list[Call], list[str]]:
    """Compose the config of `cbm train` for every combination of a sweep's values, in Hydra's order.

    Returns:
        The calls, whose `output_dir` is as the command gives it, and the `launcher` for `launch_jobs`.
    """
    name, overrides = arguments.config_name or "train", overrides_of(arguments)
    calls = []
    with own_hydra(arguments.config_dir):
        previous = _combinations(overrides)[0]
        config = hydra.compose(name, previous, return_hydra_config=True)
        # Hydra's own settings may list further values to sweep.
        further = [f"{key}={values}" for key, values in (config.hydra.sweeper.get("params") or {}).items()]
        for number, combination in enumerate(_combinations([*further, *overrides])):
            if len(combination) != len(previous) or not _set_numbers(config, set(combination) - set(previous)):
                config = hydra.compose(name, combination, return_hydra_config=True)
            context, previous = config.hydra, combination
            context.overrides.task = [each for each in combination if not each.startswith("hydra")]
            context.job.num = number
            if _reads_hydra(config):
                HydraConfig.instance().set_config(config)
            settings = OmegaConf.masked_copy(config, [str(key) for key in config if key != "hydra"])
            calls.append(call_of(settings, context, arguments, in_sweep=True))
    if context.runtime.choices["hydra/launcher"] == "basic":
        return calls, []
    return calls, [*arguments.flags, *arguments.divide(["hydra"])[0], "++hydra.sweeper.params=null"]


def _combinations(overrides: list[str]) -> list[list[str]]:
    """Expand overrides such as `seed=0,1` into every combination of single values."""
    options = {}
    for override in _parsed(overrides):
        key = override.get_key_element()
        if not override.is_sweep_override():
            options[key] = [str(override.input_line)]
            continue
        values = override.sweep_string_iterator() if override.is_discrete_sweep() else ()
        options[key] = [f"{key}={value}" for value in values]
        if not options[key]:
            raise UserError(f"{override.input_line} is no list of values. Write one, such as {key}=1,2,3.")
    return [list(combination) for combination in itertools.product(*options.values())]


def _set_numbers(config: DictConfig, changes: set[str]) -> bool:
    """Apply overrides in place if they only set numbers, which is much faster than composing. Returns whether so."""
    numbers = {override.key_or_group: override.value() for override in _parsed(list(changes))}
    are_numbers = all(isinstance(value, int | float) for value in numbers.values())
    if not are_numbers or numbers.keys() & set(config.hydra.runtime.choices) or _reads_hydra(config):
        return False
    for key, value in numbers.items():
        OmegaConf.update(config, key, value)
    return True


def _reads_hydra(config: DictConfig) -> bool:
    """Whether a setting is an interpolation such as ${hydra:job.override_dirname}."""
    return "${hydra:" in str(config)


def _parsed(overrides: list[str]) -> list[Override]:
    return OverridesParser.create(GlobalHydra.instance().config_loader()).parse_overrides(overrides)
