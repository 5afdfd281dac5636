"""LAS files to logs: whose well each run is, its depths, and one column for each log."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from cbm.errors import UserError
from cbm.gas_content.logs import REACH
from cbm.gas_content.reading.curves import CURVES, Curve, NoRock, Settler, states_unit, unit_of, with_velocities
from cbm.gas_content.reading.las_text import LoggingRun, numbers, read_runs
from cbm.gas_content.reading.las_wells import wells_of
from cbm.gas_content.reading.meaning import Candidate, candidates
from cbm.tables import convert, find_unit
from cbm.tables.files import files_at
from cbm.words import counted, some

_DEPTHS = ("DEPT", "DEPTH", "MD")
_USUAL_NULL = -999.25
_OTHER_NULLS = (-999, -9999, -99999, 999.25, 999.99, 9999, 9999.25, 9999.99, 99999)


def open_las(path: Path, encoding: str | None, notes: list[str]) -> list[LoggingRun]:
    """The runs of a file, or of a folder's files."""
    return [run for file in files_at(path, (".las",), ".las") for run in read_runs(file, encoding, notes)]


@dataclass(frozen=True)
class LasLogs:
    runs: list[LoggingRun]
    chosen: Mapping[str, str]
    """The user's mnemonics, by log."""
    units: Mapping[str, str]
    notes: list[str]

    def depth_units(self) -> list[str | None]:
        """By run: the unit that it states, or None where it states none, or two."""
        return [_depth_unit(run, self._depth_position(run)) for run in self.runs]

    def read(self, cored: set[str], depth_units: list[str | None]) -> pd.DataFrame:
        """`well, depth` and logs. The `cored` wells settle which of its names a well goes by."""
        wells = wells_of(self.runs, cored, self.notes)
        overruled = {curve.column.name for curve in CURVES if self._overrules(curve)}
        frames, refusals = [], []
        for run, well, depth_unit in zip(self.runs, wells, depth_units, strict=True):
            frame, left_out = self._logs(run, depth_unit, overruled)
            frame = with_velocities(frame.assign(well=well))
            if len(frame.columns) > 2:
                frames.append(frame)
                self.notes.extend(f"Left out: {reason}" for reason in left_out)
                continue
            lack = (
                f"{run.file.name} lacks a sonic (DT), density (RHOB) or other known log with values. Its curves: "
                f"{some([curve.mnemonic for curve in run.curves])}."
            )
            advice = left_out or ["Name one with dataset.columns.dt=MNEMONIC or dataset.columns.density=MNEMONIC."]
            refusals.append(" ".join([lack, *advice]))
        if not frames:
            raise UserError(refusals[0])
        self.notes.extend(f"Left out: {refusal}" for refusal in refusals)
        return pd.concat(frames, ignore_index=True)

    def _candidates(self, run: LoggingRun, curve: Curve) -> list[Candidate]:
        found = candidates(run.curves, curve, self.chosen, self.units)
        return [each for each in found if each.position != self._depth_position(run)]

    def _overrules(self, curve: Curve) -> bool:
        """Checks the user's word on a log. A unit is meant for the curves that need one; if none does, for all."""
        name = curve.column.name
        if name not in self.chosen and name not in self.units:
            return False
        found = [(run, each) for run in self.runs for each in self._candidates(run, curve)]
        if name in self.chosen and not any(each.chosen for _, each in found):
            mnemonics = dict.fromkeys(entry.mnemonic for run in self.runs for entry in run.curves)
            raise UserError(
                f"No LAS file has the curve {self.chosen[name]}, given as dataset.columns.{name}. "
                f"Name one of {some(list(mnemonics))}."
            )
        if name not in self.units:
            return False
        if unit_of(self.units[name], curve) is None:
            raise UserError(f"dataset.units.{name}={self.units[name]} is unknown. Use {' or '.join(curve.spellings)}.")
        return not any(_needs_unit(run, each, curve) for run, each in found if not each.objection)

    def _depth_position(self, run: LoggingRun) -> int:
        mnemonics = [curve.mnemonic for curve in run.curves]
        if (chosen := self.chosen.get("depth", "").upper()) in mnemonics:
            return mnemonics.index(chosen)
        if find_unit(run.curves[0].unit, "length"):
            return 0
        return next((position for position, mnemonic in enumerate(mnemonics) if mnemonic in _DEPTHS), 0)

    def _depths(self, run: LoggingRun, unit: str | None) -> pd.Series:
        position = self._depth_position(run)
        entry = run.curves[position]
        if "TIM" in entry.mnemonic or find_unit(entry.unit, "duration"):
            raise UserError(
                f"{run.file} lacks a depth curve: its first is {entry.mnemonic}, a time. Export it by depth, or set "
                "dataset.columns.depth=MNEMONIC."
            )
        if unit is None:
            raise UserError(
                f"{run.file} lacks a depth curve in m or ft: {entry.mnemonic} has {entry.unit or 'no unit'}, and STRT "
                f"has {run.start_unit or 'no unit'}. Correct the header, or set dataset.units.depth=m or ft."
            )
        depths = numbers(run.column(position))
        nulls = [null for null in (run.number("NULL"), _USUAL_NULL, -999, -9999) if null != 0]
        depths = depths.mask(depths.isin(nulls))
        if missing := int(depths.isna().sum()):
            self.notes.append(f"{run.file.name}: left out {counted(missing, 'row')} with no depth.")
        depths = convert(depths, unit)
        if sum(other.file == run.file for other in self.runs) == 1:
            self._note_extent(run, depths, unit)
        return depths

    def _note_extent(self, run: LoggingRun, depths: pd.Series, unit: str) -> None:
        """A file that was cut short, or whose header is another's."""
        stated = find_unit(run.start_unit, "length")
        ends = convert(np.sort([run.number("STRT"), run.number("STOP")]), stated.name if stated else unit)
        if (np.abs(ends - [depths.min(), depths.max()]) > REACH).any():
            self.notes.append(
                f"{run.file.name}: STRT and STOP span {ends[0]:g} to {ends[1]:g} m, but the rows, which count, span "
                f"{depths.min():g} to {depths.max():g} m."
            )

    def _logs(self, run: LoggingRun, depth_unit: str | None, overruled: set[str]) -> tuple[pd.DataFrame, list[str]]:
        """Also why any curve was left out."""
        depths = self._depths(run, depth_unit)
        frame, read, left_out = pd.DataFrame({"depth": depths}), [], []
        settle = Settler(self.notes)
        for curve in CURVES:
            name, usable = curve.column.name, []
            for each in self._candidates(run, curve):
                if each.objection and each.chosen:
                    raise UserError(f"{run.file}: {each.objection}")
                if each.objection:
                    left_out.append(f"{run.file.name}, {each.objection}")
                else:
                    usable.append(each)
            log, used, spare = pd.Series(np.nan, depths.index), list[Candidate](), []
            for each in usable:
                if used and not (_values(run, each).notna() & _room(log, depths, each, used[0])).any():
                    spare.append(each.label)
                    continue
                unit = self._unit(run, each, curve, name in overruled)
                try:
                    values = self._settled(run, each, curve, unit, depths, settle)
                except NoRock as error:  # a dead tool in one well need not stop a folder of them
                    left_out.append(str(error))
                    continue
                if values.notna().any():
                    log = log.fillna(values.where(_room(log, depths, each, used[0])) if used else values)
                    used.append(each)
                    read.append(f"{name} from {each.label}" + (f" in {unit}" if unit else ""))
            frame[name] = log
            self._note_choice(run, name, used, spare)
        self.notes.append(f"Read from LAS: depth in {depth_unit}; {'; '.join(read) or 'no logs'}.")
        return frame.dropna(subset="depth"), left_out

    def _note_choice(self, run: LoggingRun, name: str, used: list[Candidate], spare: list[str]) -> None:
        setting = f"dataset.columns.{name}=MNEMONIC"
        if len(used) > 1:
            self.notes.append(
                f"{run.file.name}: {name} joins {some([each.label for each in used])}. Where they overlap, the first "
                f"counts; {setting} reads one alone."
            )
        if spare:
            self.notes.append(f"For {name}, {used[0].label} was preferred to {some(spare)}; {setting} picks another.")

    def _unit(self, run: LoggingRun, candidate: Candidate, curve: Curve, overruled: bool) -> str | None:
        name, stated = curve.column.name, unit_of(candidate.entry.unit, curve)
        if name not in self.units:
            return stated
        given = unit_of(self.units[name], curve)
        unit = given if overruled or _needs_unit(run, candidate, curve) else stated
        if stated not in (None, given):
            self.notes.append(
                f"{run.file.name} states {stated} for {candidate.label}, and dataset.units.{name} states {given}: "
                f"it was read in {unit}."
            )
        return unit

    def _settled(
        self, run: LoggingRun, candidate: Candidate, curve: Curve, unit: str | None, depths: pd.Series, settle: Settler
    ) -> pd.Series:
        where = partial(_where, run.file, candidate.label, depths)
        cells, written = run.column(candidate.position), _values(run, candidate)
        text = numbers(cells).isna() & ~cells.str.lower().isin(["", "nan", run.fact("NULL").lower()])
        if text.any():
            self.notes.append(f"{where(text)}: text such as '{cells[text].iloc[0][:20]}' counts as not measured.")
        undeclared = written.isin(_OTHER_NULLS)
        if not undeclared[written.notna()].all():  # else the range check says that the whole curve is dead
            written = written.mask(undeclared)
        remedy = f", or set dataset.units.{curve.column.name}=UNIT"
        values = settle(curve, curve.converted(written, unit), unit, where, remedy)
        if undeclared.any():
            self.notes.append(f"{where(undeclared)}: a usual null value, though not the file's NULL, is not measured.")
        return values.mask(undeclared)


def _values(run: LoggingRun, candidate: Candidate) -> pd.Series:
    values = numbers(run.column(candidate.position))
    return values.mask(values.isin([run.number("NULL"), _USUAL_NULL]))


def _room(log: pd.Series, depths: pd.Series, candidate: Candidate, first: Candidate) -> pd.Series:
    """Another run of the curve fills any gap. Another tool only extends the log, since a gap may be a bad hole."""
    if candidate.stem == first.stem:
        return log.isna()
    logged = depths[log.notna()]
    return ~depths.between(logged.min(), logged.max())


def _needs_unit(run: LoggingRun, candidate: Candidate, curve: Curve) -> bool:
    """Whether the curve states no unit of the log, or one in which it is unlike rock."""
    if (unit := unit_of(candidate.entry.unit, curve)) is None:
        return True
    values = curve.converted(_values(run, candidate), unit)
    return bool((values > 0).any()) and not curve.is_usual(values[values > 0].median())


def _depth_unit(run: LoggingRun, position: int) -> str | None:
    written = run.curves[position].unit
    own = find_unit(written, "length")
    header = find_unit(run.start_unit, "length")
    if own is None:
        return header.name if header and not states_unit(written) else None
    if header is None or header == own:
        return own.name
    # Only where STRT is the first depth do two units claim one number.
    first = numbers(run.column(position).head(1)).iloc[0]
    return None if np.isclose(first, run.number("STRT"), rtol=0.001) else own.name


def _where(file: Path, mnemonic: str, depth: pd.Series, which: pd.Series) -> str:
    return f"{file.name}, {mnemonic} at {counted(int(which.sum()), 'depth')} from {depth[which].min():.2f} m"
