"""Protocol 2's faults of sources: whom each hits, how often, what gives it away and what mends it."""

import random
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from benchmark.conditions import harms
from benchmark.faults import physics, semantics
from benchmark.faults.kind import Change, Family, Target

Victims = Literal["radars", "rain model", "models", "observations"]


@dataclass(frozen=True)
class FaultKind:
    name: str
    track: str
    victims: Victims
    family: Family
    change: Callable[[Target], Change]
    weight: float
    """How often it is drawn, beside the others of its track."""
    tell: str
    remedy: str
    shows_alone: bool = False
    """It can be told from the source alone, so it may hit a radar that nothing else can check."""


_OTHER_RAIN = "Another radar, or the rapid model"
_OTHER_MODELS = "Models that do not share it"
# fmt: off
SOURCE_FAULTS = {kind.name: kind for kind in (
    FaultKind("calibration-error", "T1", "radars", "physics", harms.calibration_error, 1.5,
              "Its ratio to gauges or to another source", "`adjust_to_gauges`, or another source"),
    FaultKind("azimuth-error", "T1", "radars", "physics", harms.azimuth_error, 2,
              "Poor correlation with gauges and other sources", _OTHER_RAIN),
    FaultKind("second-trip-echo", "T1", "radars", "physics", harms.second_trip_echo, 2,
              "Rain that gauges and other sources lack", _OTHER_RAIN),
    FaultKind("beam-blockage", "T1", "radars", "physics", harms.beam_blockage, 1.5,
              "`shadow_edge`, and rain that only other sources have", "`correct` to mask the sector, then `fill_gaps`",
              shows_alone=True),
    FaultKind("attenuation", "T1", "radars", "physics", physics.attenuation, 1.5,
              "The indicator `attenuation`, and a low ratio to gauges", _OTHER_RAIN, shows_alone=True),
    FaultKind("clock-error", "T1", "radars", "transport", harms.clock_error, 2,
              "Storms lag behind those of other sources", _OTHER_RAIN),
    FaultKind("coordinate-shift", "T1", "radars", "semantics", semantics.coordinate_shift, 1,
              "`check_quality` proves it", "`correct` to shift it back, or another source", shows_alone=True),
    FaultKind("misplaced-storms", "T1", "rain model", "forecast", harms.misplaced_storms, 1,
              "Its rain for the present disagrees with radar", "Radar alone"),
    FaultKind("bad-analysis", "T2", "models", "forecast", harms.bad_analysis, 6,
              "A jump from the run before, which other models lack", _OTHER_MODELS),
    FaultKind("model-upgrade", "T2", "models", "forecast", harms.model_upgrade, 6,
              "Yesterday's run verified badly, and later days depart from other models'", _OTHER_MODELS),
    FaultKind("spoilt-record", "T2", "models", "forecast", harms.past_outage, 1,
              "A large past bias that the last runs no longer show", "Other models, or no bias correction"),
    FaultKind("sensor-drift", "T2", "observations", "physics", harms.sensor_drift, 1,
              "Every model seems to have the same new bias", "No bias correction, and `add_usual_spread`"),
)}
# fmt: on


def in_drawn_order(track: str, draw: random.Random) -> list[FaultKind]:
    """A track's kinds, shuffled so that each comes first in proportion to its weight."""
    own = [kind for kind in SOURCE_FAULTS.values() if kind.track == track]
    return sorted(own, key=lambda kind: draw.expovariate(kind.weight))
