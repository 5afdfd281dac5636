"""The logs that are understood: their mnemonics, their units, and the values that rock can have."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from cbm.errors import UserError
from cbm.gas_content.logs import CURVE_UNITS
from cbm.tables import Column, convert, find_unit
from cbm.tables.columns import split_aliases


@dataclass(frozen=True)
class Curve:
    column: Column
    spellings: dict[str, str]
    """Its units, each with a pattern for how logging software writes it."""
    words: str
    """A pattern that any description of it has."""
    described: str = ""
    """A pattern for a description that is enough to identify it."""
    unlike: str = ""
    """A pattern for the mnemonic and description of something else in the same unit."""
    possible: tuple[float, float] = (0, np.inf)
    """In the product's unit, ends excluded."""
    usual: tuple[float, float] = (0, np.inf)
    """Where a log's median lies. This tells `units` apart where the file states none."""

    @property
    def units(self) -> tuple[str, ...]:
        """Those that it is converted from."""
        return tuple(self.spellings) if self.column.quantity else ()

    def is_usual(self, median: float) -> bool:
        return self.usual[0] <= median <= self.usual[1]

    def converted(self, values: pd.Series, unit: str | None) -> pd.Series:
        return convert(values, unit) if unit and self.column.quantity else values


def column(name: str, aliases: str, quantity: str | None = None, required: bool = False) -> Column:
    return Column(name, aliases=split_aliases(aliases), quantity=quantity, required=required)


_MICROSECONDS, _FEET = r"(u|micro|\W)s(ecs?|econds?)?", "(f|ft|foot|feet)"  # a µ seldom survives a change of encoding
_SLOWNESS = {"us/m": rf"{_MICROSECONDS}[/p]?m(et(er|re))?|微秒/米", "us/ft": rf"{_MICROSECONDS}[/p]?{_FEET}|微秒/英尺"}
_VELOCITY = {"m/s": "mps|米/秒", "km/s": "kmps", "ft/s": rf"{_FEET}[/p]s(ec)?"}
_SONIC = r"sonic|slow|transit|travel|acoust|delta.?t\b|compress|shear|wave"
_SPEED = r"velo|sonic|compress|shear|wave"
_NOT_SHEAR = r"^(?!.*(shear|dipole|\bs.wave))"
_NOT_COMPRESSIONAL = r"^(?!.*(compress|\bp.wave))"
CURVES = (
    Curve(
        column("vp", "p velocity, p wave velocity, velp, pvel, 纵波速度", "velocity"),
        _VELOCITY,
        _SPEED,
        unlike=rf"{_NOT_COMPRESSIONAL}.*(shear|(mud|fluid) velo)",
        possible=(500, 9000),
        usual=(1450, 6000),
    ),
    Curve(
        column("vs", "s velocity, s wave velocity, vels, svel, 横波速度", "velocity"),
        _VELOCITY,
        _SPEED,
        unlike=rf"{_NOT_SHEAR}.*(compress|stoneley|stack)",
        possible=(150, 5000),
        usual=(500, 3500),
    ),
    Curve(
        column("dt", "dtc, dtco, dtp, dt4p, ac, dt24, dtln, sonic, p sonic, 声波时差, 纵波时差, 声波", "slowness"),
        _SLOWNESS,
        _SONIC,
        described=r"^(?!.*(shear|stoneley)).*(sonic|compressional)",
        unlike=rf"{_NOT_COMPRESSIONAL}.*(shear|stoneley)",
        possible=(111, 2000),
        usual=(165, 690),
    ),
    Curve(
        column("dts", "dtsm, dtsh, dt2, dt2r, dt1, dt1r, dt4s, acs, shear, shear sonic, s sonic, 横波时差", "slowness"),
        _SLOWNESS,
        _SONIC,
        described="shear",
        unlike=rf"{_NOT_SHEAR}(.*(compress|stoneley)|DT\d .*(sonic|run))",
        possible=(200, 6700),
        usual=(285, 1500),
    ),
    Curve(
        column("density", "rhob, rhoz, den, dens, zden, rho, bulk density, dfar, 密度, 补偿密度, 体积密度", "density"),
        {"g/cm3": r"(g|gm|gr|gms|grams?)/?(cc|c3?|cm3?|cucm|ml)|sg|克/立方厘米", "kg/m3": "kg?/?m3?"},
        "dens",
        described="bulk dens(?!.*corr)",
        unlike=r"density (correction|porosity)|(grain|matrix|mud|fluid) (dens|weight)",
        possible=(0.8, 4.5),
        usual=(0.8, 3.3),
    ),
    Curve(
        column("gr", "gamma, gamma ray, grc, sgr, ecgr, gamn, 自然伽马, 自然伽玛, 伽马"),
        {"API": r"g?api(gr|u|units?)?"},
        "gam|radio",
        described="gamma ray",
        possible=(0, 5000),
    ),
    Curve(
        column(
            "resistivity",
            "rt, rdep, rd, resd, lld, rlld, ild, rild, at90, res, deep resistivity, 电阻率, 深侧向, 深侧向电阻率",
        ),
        {"ohm.m": r"(ohms?|ω|om)/?(m|met(er|re)s?|m2/m)|欧姆?米"},
        "resis|induc|later|deep",
        described="deep (resis|induc|later)",
        unlike=r"conductiv|(mud|fluid|water|filtrate) resis",
        possible=(0, 1e6),
    ),
    Curve(
        column("neutron", "nphi, tnph, npor, cnl, cncf, neutron porosity, 中子, 补偿中子, 中子孔隙度", "share"),
        {"fraction": r"m3/m3|ft3/ft3|cf/?cf|vol/vol|vv|dec(p|imal)?|fr(ac)?", "%": r"perc\w*|(l|ls|s|ss|d)?pu|%\w*"},
        "neut|poros",
        described="neutron porosity",
        possible=(-0.15, 1.2),
        usual=(0.012, 1),
    ),
    Curve(
        column("pef", "pe, pefz, photoelectric factor"),
        {"b/e": r"b(a?rns?|n)?/?e(l|lec|lect|lectron)?|barns?"},
        "photo|litho",
        described="photo.?electric",
        possible=(0, 30),
    ),
)


def _spelt(unit: str) -> str:
    text = unicodedata.normalize("NFKC", unit).casefold().replace("μ", "u")
    return re.sub(r"[\s_.^*·•()\[\]-]", "", text)


def states_unit(text: str | None) -> bool:
    return not re.fullmatch(r"\?*|none|null|n/?a|unitless|unkn?|unknown|undefined", _spelt(text or ""))


def unit_of(text: str, curve: Curve) -> str | None:
    """The unit of this log that `text` spells."""
    if curve.column.quantity and (unit := find_unit(text, curve.column.quantity)):
        return unit.name
    return next((unit for unit, pattern in curve.spellings.items() if re.fullmatch(pattern, _spelt(text))), None)


def is_foreign(text: str) -> bool:
    """Whether a unit that does not fit a log is known as that of something else, and so is no misspelling."""
    return find_unit(text) is not None or bool(re.fullmatch(r"m?mhos?(/m)?|m?s/m|deg[cf]?|m?v|in|mm|ppm", _spelt(text)))


class NoRock(UserError):
    """No value of a log is possible."""


@dataclass
class Settler:
    """Brings one file's logs to the product's units, and drops what is impossible."""

    notes: list[str]
    _units: dict[str | None, str] = field(default_factory=dict)
    """Of the logs so far, by quantity: a shear log's range fits two units, and it shares that of the P log."""

    def __call__(
        self, curve: Curve, values: pd.Series, unit: str | None, where: Callable[[pd.Series], str], remedy: str
    ) -> pd.Series:
        """`values` are in the product's unit already if `unit` is given."""
        name, (low, high), positive = curve.column.name, curve.possible, values > 0
        if unit is None and curve.units and positive.any():
            median = values[positive].median()
            fitting = [each for each in curve.units if curve.is_usual(convert(median, each))]
            fitting = [each for each in fitting if each == self._units.get(curve.column.quantity)] or fitting
            if len(fitting) != 1:
                raise UserError(
                    f"{where(positive)}: {name} has no known unit, and its median of {median:.4g} does not show one. "
                    f"State {' or '.join(curve.units)} in the header{remedy}."
                )
            unit, values = fitting[0], convert(values, fitting[0])
            self.notes.append(f"By its range, {name} with no known unit is in {unit}.")
        if unit:
            self._units.setdefault(curve.column.quantity, unit)
        impossible = (values <= low) | (values >= high)
        if positive.any() and impossible[positive].all():
            raise NoRock(f"{where(positive)}: no rock has such a {name}. Correct the unit in the header{remedy}.")
        if impossible.any():
            self.notes.append(f"{where(impossible)}: an impossible {name} counts as not measured.")
        if positive.any() and not curve.is_usual(values[positive & ~impossible].median()):
            self.notes.append(f"{where(positive)}: {name} is unlike usual rock's. Check that it is in {unit}.")
        return values.mask(impossible)


def with_velocities(frame: pd.DataFrame) -> pd.DataFrame:
    """Slowness as velocity, no empty log, and the known logs first."""
    for slowness, velocity in (("dt", "vp"), ("dts", "vs")):
        if slowness in frame:
            derived = 1e6 / frame[slowness]
            frame = frame.assign(**{velocity: frame.get(velocity, derived).fillna(derived)}).drop(columns=slowness)
    first = ["well", "depth", *(name for name in CURVE_UNITS if name in frame)]
    frame = frame[first + [name for name in frame if name not in first]]
    return frame.drop(columns=[name for name in frame.columns[2:] if frame[name].isna().all()])


def loose(name: str) -> str:
    """A well's name less what varies between files: capitals, separators and leading zeros."""
    return " ".join(part.lstrip("0") or "0" for part in re.findall(r"\d+|[^\W\d_]+", name.casefold())) or name
