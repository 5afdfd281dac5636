"""A run's model/ folder: what a model learned, how to rebuild it, and a list of its files."""

import hashlib
import platform
import sys
import tempfile
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from cbm import __version__
from cbm.errors import UserError
from cbm.stored import upgrades
from cbm.stored.blueprints import Blueprint, build, classes_in, planned, saved
from cbm.stored.documents import read_yaml, readable, require_trust, vetted
from cbm.stored.folder import write_yaml
from cbm.stored.kinds import Trust
from cbm.stored.libraries import requirements
from cbm.stored.signature import signature
from cbm.task import Task

DESCRIPTION = "model.yaml"
CODE = "code"
REFUSAL = "refusal"  # the key under which that file says why the model cannot be loaded


@dataclass(frozen=True)
class SavedModel:
    task: Task
    blueprint: Blueprint
    """Of the model, as it was before it learned."""
    fitted: Any
    verdict: str
    """How it did when it was trained."""
    refusal: str = ""
    """Why its folder will not load, if the model could not be restored from it."""
    code: dict[str, str] | None = None
    """The checksum of each of the user's modules when the model was first saved. None until then."""

    def code_notes(self) -> list[str]:
        """Return a note if the user's own code has changed since the model was saved."""
        now = self._code_now()
        if changed := [module for module, checksum in (self.code or {}).items() if now.get(module) != checksum]:
            return [
                f"Your code in {', '.join(changed)} has changed since this run was trained. If the change touches the "
                "model, these are not the forecasts that were scored: restore the code, or train again."
            ]
        return []

    def _code_now(self) -> dict[str, str]:
        modules = {each.__module__ for each in classes_in([planned(self.task), self.blueprint])}
        files = {name: getattr(sys.modules.get(name), "__file__", None) for name in sorted(modules)}
        paths = {name: Path(file) for name, file in files.items() if file and not name.startswith("cbm.")}
        own = {name: path for name, path in paths.items() if path.is_file() and "site-packages" not in path.parts}
        return {name: _checksum(path.read_bytes()) for name, path in own.items()}

    def write(self, folder: Path, run_id: str | None) -> None:
        """It is an MLflow model too. `run_id` lets that find the run's wells table, which the folder leaves out."""
        folder.mkdir()
        with suppress(Exception) if self.refusal else nullcontext():  # a broken `save` must not cost the scores
            self.fitted.save(folder)
        described = {
            "format": upgrades.FORMAT,
            "cbm": __version__,
            "task": saved(planned(self.task)),
            "model": saved(self.blueprint),
            "files": {path: _checksum(content) for path, content in _read_files(folder).items()},
        }
        if code := self._code_now() if self.code is None else self.code:
            described[CODE] = code
        write_yaml(described | ({REFUSAL: self.refusal} if self.refusal else {}), folder / DESCRIPTION)
        (folder / "verdict.txt").write_text(self.verdict, "utf-8")
        flavor = {"loader_module": "cbm.runs.pyfunc", "python_version": platform.python_version()}
        flavors = {"python_function": flavor | {"config": {"trust": None}}}
        columns = signature(self.task, self.fitted)
        write_yaml({"flavors": flavors, "run_id": run_id, "signature": columns}, folder / "MLmodel")
        (folder / "requirements.txt").write_text("\n".join(requirements()) + "\n")

    @classmethod
    def read(cls, folder: Path, trust: Trust = None) -> Self:
        described = read_yaml(folder / DESCRIPTION)
        if (saved_format := described.get("format")) not in range(1, upgrades.FORMAT):
            return cls._read(folder, folder, trust)
        with tempfile.TemporaryDirectory() as scratch:
            with readable(folder):
                files = _read_files(folder)
                if saved_format == 1:
                    _refuse_lost(folder, upgrades.lost_from_1(files, _read_files(folder.parent / "data")))
                else:
                    _refuse_lost(folder, _damaged(described, files))
                for path, content in upgrades.upgraded_model(files, described["format"]).items():
                    Path(scratch, path).parent.mkdir(parents=True, exist_ok=True)
                    Path(scratch, path).write_bytes(content)
            return cls._read(Path(scratch), folder, trust)

    @classmethod
    def _read(cls, folder: Path, shown: Path, trust: Trust) -> Self:
        described = vetted(read_yaml(folder / DESCRIPTION), shown / DESCRIPTION)
        if REFUSAL in described:
            raise UserError(f"This run's model cannot be loaded. {described[REFUSAL]}")
        require_trust(described, trust)
        with readable(shown):
            files = _read_files(folder)
            _refuse_lost(shown, _damaged(described, files))
            task, blueprint = build(described["task"], trust), planned(described["model"], trust)
            fitted = task.load(build(blueprint), folder)
            return cls(task, blueprint, fitted, files["verdict.txt"].decode(), code=dict(described.get(CODE, {})))


def _damaged(described: dict[str, Any], files: upgrades.Files) -> list[str]:
    """The listed files that are missing, or whose checksum is not the listed one."""
    listed = described["files"].items()
    return [path for path, checksum in listed if path not in files or _checksum(files[path]) != checksum]


def _refuse_lost(folder: Path, lost: list[str]) -> None:
    if lost:
        raise UserError(f"{folder / lost[0]} is missing or damaged. Copy the run again, or train it anew.")


def _read_files(folder: Path) -> upgrades.Files:
    paths = sorted(path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]
