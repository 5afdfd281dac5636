"""Errors that are shown to the user as one message, with no traceback."""

import importlib
import re
from types import ModuleType


class UserError(Exception):
    """Bad input or settings. The message names the cause (file and row, where there are any) and the remedy."""

    def __init__(self, message: str) -> None:
        super().__init__(redact(message))  # a launcher writes it to its log


class Unsuitable(UserError):
    """The data lack something that a model or split needs. An experiment shows such an arm as skipped."""


class TooShort(Unsuitable):
    """The history is too short to learn from, or to score."""


class Diverged(UserError):
    """Training produced a loss that is not finite."""


def import_extra(module: str, extra: str) -> ModuleType:
    """Import a module that comes with an optional extra."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise Unsuitable(
            f"This needs the '{extra}' extra. In a clone of cbm, run: pip install \".[{extra}]\""
        ) from error


def redact(text: str) -> str:
    """Hide the credentials in any URL."""
    text = re.sub(r"(?<=://)([^/\s:]*:\S*|[^/\s]+)@", "***@", text)
    return re.sub(r"(?i)([?&;](?:password|pwd|token|secret)=)[^&;\s]+", r"\1***", text)
