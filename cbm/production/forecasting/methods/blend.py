"""The blend: each long-term method draws a share of a well's paths, by how well it has forecast the field's past."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from cbm.life.draws import name_hash
from cbm.production.data.field import Field
from cbm.production.forecasting.forecast import Method, require_rates
from cbm.production.forecasting.long_term import LongTermMethod
from cbm.production.forecasting.methods.weights import CUTS, MethodHindcast, fit_weights
from cbm.production.forecasting.origin import Origin
from cbm.production.forecasting.quantiles import ratio

PRIOR_WEIGHT = 0.5  # of each other method relative to the life model, before any hindcast
MAX_WELLS = 5000  # that the methods learn from. More would only cost time.
HAND_OVER_MONTHS = 24  # or half of a shorter reach


@dataclass(frozen=True)
class Blend(LongTermMethod):
    """Several methods as one.

    Attributes:
        methods: The methods that share the paths.
        life: The life model. It forecasts the wells to which no method applies, the water of a method that gives only
            gas, and the years beyond a method's `reach`. It may be one of `methods` too.
        hindcasts: The methods' forecasts of the field's past, which set the weights.
    """

    name = "blend"

    methods: tuple[LongTermMethod, ...]
    life: LongTermMethod
    hindcasts: tuple[MethodHindcast, ...] = field(default=(), repr=False)
    _weights: dict[bytes, np.ndarray] = field(default_factory=dict, init=False, repr=False, compare=False)

    def fit(self, records: Field) -> Self:
        if len(records.names) > MAX_WELLS:
            # Chosen by a hash of the name, so that one more well in the file hardly changes the sample.
            records = records.select(sorted(records.names, key=name_hash)[:MAX_WELLS])
        life = self.life.fit(records)
        methods = tuple(life if method is self.life else method.fit(records) for method in self.methods)
        hindcasts = [MethodHindcast.of(self.methods, records, share) for share in CUTS if len(methods) > 1]
        return replace(self, methods=methods, life=life, hindcasts=tuple(filter(None, hindcasts)))

    def only(self, method: LongTermMethod) -> Self:
        """Return the blend with one of its methods alone."""
        return replace(self, methods=(method,), hindcasts=())

    def weights(self, origin: Origin) -> np.ndarray:
        """Return each method's share of each well's paths, [well, method]. A row is zero if no method applies."""
        applies = np.column_stack([method.applies(origin) for method in self.methods])
        weights = np.zeros(applies.shape)
        for chosen in np.unique(applies[applies.any(axis=1)], axis=0):
            if (key := chosen.tobytes()) not in self._weights:
                self._weights[key] = fit_weights(self.hindcasts, chosen, self._prior)
            weights[(applies == chosen).all(axis=1)] = self._weights[key]
        return weights

    def longest_hindcast(self) -> tuple[np.ndarray, float] | None:
        """Return P90, P50 and P10 of the field's mean rate in the longest of `hindcasts`, and the actual rate."""
        if not self.hindcasts:
            return None
        longest = max(self.hindcasts, key=lambda each: each.months)
        applies = ~np.isnan(longest.gas[..., 0])
        if not applies.any():
            return None
        weights = fit_weights(self.hindcasts, applies.any(axis=0), self._prior)
        return longest.field_quantiles(weights), float(np.nansum(longest.actual[applies.any(axis=1)]))

    @property
    def _prior(self) -> np.ndarray:
        return np.array([1 if method is self.life else PRIOR_WEIGHT for method in self.methods])

    def parts(self, origin: Origin) -> Iterator[tuple[LongTermMethod, Origin, np.ndarray]]:
        """Yield each method with the wells of `origin` to which it applies, and its weights for those, [well]."""
        weights = self.weights(origin)
        for method, own in zip(self.methods, weights.T, strict=True):
            if (rows := np.flatnonzero(method.applies(origin))).size:
                yield method, origin.select_wells(rows), own[rows]
        if (rows := np.flatnonzero(~weights.any(axis=1))).size:
            yield self.life, origin.select_wells(rows), np.ones(len(rows))

    def labels(self, origin: Origin) -> np.ndarray:
        others = self.weights(origin)[:, [method is not self.life for method in self.methods]]
        return np.where(others.any(axis=1), Method.LONG_TERM_METHOD, Method.LIFE_MODEL)

    def paths(self, origin: Origin, months: int, count: int) -> np.ndarray:
        paths = np.empty((len(origin.positions), months, len(origin.targets), count), np.float32)
        ends = np.rint(count * self.weights(origin).cumsum(axis=1)).astype(int)
        for own_ends in np.unique(ends, axis=0):
            rows = np.flatnonzero((ends == own_ends).all(axis=1))
            paths[rows] = self._mixed(origin.select_wells(rows), months, count, np.diff(own_ends, prepend=0))
        return paths

    def _mixed(self, origin: Origin, months: int, count: int, shares: np.ndarray) -> np.ndarray:
        """Draw `count` paths, of which each method draws its number in `shares`. The life model's come first."""
        others = [pair for pair in zip(self.methods, shares, strict=True) if pair[0] is not self.life]
        first = count - sum(share for _, share in others)
        # The life model also supplies the other methods' water, and their months beyond `reach`.
        if first or len(origin.targets) > 1 or any(method.reach(origin).min() < months for method, _ in others):
            life = self.life.paths(origin, months, max(first, count // 4))
            paths = life[..., np.arange(count) % life.shape[-1]]
        else:
            paths = np.empty((len(origin.positions), months, 1, count), np.float32)
        for method, share in others:
            if share:
                block = paths[..., first : first + share]
                own = _continued(method, origin, months, block)
                block[:, :, : own.shape[2]] = own
                first += share
        return paths


def _continued(method: LongTermMethod, origin: Origin, months: int, life: np.ndarray) -> np.ndarray:
    """Draw a method's paths. Beyond `reach` they merge into the `life` paths, scaled to the same level."""
    reach = method.reach(origin)
    hand_over = np.minimum(reach / 2, HAND_OVER_MONTHS)
    drawn = int(min(months, np.ceil(reach + hand_over).max()))
    own = np.asarray(method.paths(origin, drawn, life.shape[-1]), np.float32)
    targets = 1 if own.shape[2:3] == (1,) else len(origin.targets)
    require_rates(own, (len(life), drawn, targets, life.shape[-1]), f"{type(method).__name__}.paths")
    if months <= reach.min():
        return own
    after = np.arange(months) + 1 - reach[:, None]  # [well, month]
    last_year = ((after > -12) & (after <= 0)).astype(np.float32)
    life = life[:, :, :targets]
    levels = [np.einsum("wm,wmt->wt", last_year[:, :drawn], each[:, :drawn].mean(axis=-1)) for each in (own, life)]
    share = (after / hand_over[:, None]).clip(0, 1).astype(np.float32)[..., None, None]
    paths = life * (share * ratio(*levels).clip(0, 3)[:, None, :, None])
    paths[:, :drawn] += own * (1 - share[:, :drawn])
    return paths
