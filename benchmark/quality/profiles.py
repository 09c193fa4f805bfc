"""What the rules need to know of an object's values, worked out once for each checksum."""

from dataclasses import dataclass

import numpy as np

from benchmark.contracts.evidence import Piece
from benchmark.contracts.grid import Grid
from benchmark.contracts.memo import Memo
from benchmark.quality.edits import Numbers
from benchmark.tracks.short_term.sampling import rows_of

# Well beyond the records, since ingest flags the merely suspect and models leave small negative amounts.
LIMITS = {
    **dict.fromkeys(("air_temperature", "air_temperature_max", "air_temperature_min"), (-95.0, 62.0)),
    "dew_point_temperature": (-110.0, 45.0),
    "wind_speed": (-1.0, 120.0),
    "wind_speed_of_gust": (-1.0, 150.0),
    "wind_from_direction": (-1.0, 361.0),
    "air_pressure_at_sea_level": (850.0, 1100.0),
    "precipitation_rate": (-1.0, 3000.0),
    "precipitation_amount": (-1.0, 10_000.0),
    "reflectivity": (-64.0, 100.0),
    "brightness_temperature": (100.0, 420.0),
}
_CELLS_SAMPLED = 40_000


@dataclass(frozen=True)
class Profile:
    outside: float
    """The share of its values, apart from the missing and the flagged, that no weather gives."""
    mean: float
    grid: Grid | None = None
    stated_units: str | None = None
    stated_window: float | None = None
    """These two are what the payload says of itself, whatever its header does."""


_profiles: Memo[Profile] = Memo(20_000)


def sound_values(piece: Piece) -> Numbers:
    """Flat, with NaN for flagged values. A large grid is thinned."""
    if piece.header.kind == "table":
        rows = rows_of(piece)
        return np.where(rows.suspect, np.nan, rows.value)
    values = piece.grid.to_numpy()
    step = max(int((values.size / _CELLS_SAMPLED) ** 0.5), 1)
    return values[..., ::step, ::step].ravel()


def same_values(first: Piece, second: Piece, *, distinct: int) -> bool:
    """Wherever both have one, and so varied that it is no chance. Masking a part does not hide it."""
    one, other = sound_values(first), sound_values(second)
    if one.shape != other.shape:
        return False
    both = ~np.isnan(one) & ~np.isnan(other)
    return bool(np.array_equal(one[both], other[both]) and np.unique(one[both]).size >= distinct)


def profile_of(piece: Piece) -> Profile:
    def make() -> Profile:
        values = sound_values(piece)
        values = values[~np.isnan(values)]
        low, high = LIMITS.get(piece.header.variable, (-np.inf, np.inf))
        outside = np.count_nonzero((values < low) | (values > high)) / max(values.size, 1)
        finite = values[np.isfinite(values)]
        mean = float(finite.mean(dtype=float)) if finite.size else np.nan
        if piece.header.kind == "grid":
            return Profile(outside, mean, Grid.of(piece.grid), piece.grid.attrs.get("units"))
        windows = piece.table["window_hours"].to_numpy()
        return Profile(outside, mean, stated_window=float(windows[0]) if windows.size else None)

    return _profiles.get((piece.header.sha256, piece.header.variable), make)
