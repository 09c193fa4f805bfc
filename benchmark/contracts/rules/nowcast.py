from benchmark.contracts.base import Record


class NowcastRules(Record):
    rate_thresholds: tuple[float, ...] = (1.0, 8.0, 16.0)
    leads_minutes: tuple[int, ...] = (30, 60, 90, 120)
    windows_minutes: tuple[tuple[int, int], ...] = ((0, 30), (0, 60), (60, 120))
    radius_km: float = 20.0
    report_radius_km: float = 40.0
    reflectivity_threshold: float = 40.0
    hourly_threshold: float = 25.0
    contours: tuple[float, ...] = (0.1, 0.3, 0.5, 0.7, 0.9)
    fss_window_km: float = 20.0
    every_minutes: int = 30
    """The spacing of decision times."""
    stale_minutes: int = 30
    """No nowcast is asked for when the newest clean frame arrived longer ago than this."""
    climatology_minutes: int = 60
    """How far back the floor's event frequency looks, for point events."""
