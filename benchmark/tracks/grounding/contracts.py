"""T0's contracts: under protocol 1, each a kind of lookup."""

from datetime import datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np

from benchmark.tracks.contract import Setting, Submission
from benchmark.tracks.grounding import compositions
from benchmark.tracks.grounding.judging import Grounding, MapAnswer, ValueContract, time_of
from benchmark.tracks.grounding.questions import Lookup, Subject, pieces_for
from benchmark.tracks.grounding.results import DerivedField
from benchmark.tracks.grounding.statistics import RANKED, Query, report_time
from benchmark.tracks.short_term.sampling import rows_of

ZONES = ("America/Chicago", "America/Los_Angeles", "Europe/Berlin", "Asia/Shanghai", "Australia/Brisbane")
_THRESHOLDS = {
    "precipitation_rate": (1, 8, 50),
    "precipitation_amount": (0.2, 1, 10),
    "reflectivity": (20, 40, 55),
}


def _stations(subject: Subject) -> list[tuple[str, datetime]]:
    if subject.newest.header.kind != "table":
        return []
    rows = rows_of(subject.newest)
    return [
        (rows.station[row], report_time(subject.newest, row))
        for row in np.flatnonzero(~rows.suspect).tolist()[:200]
    ]


def _latest(subject: Subject, **fields: Any) -> Query:
    return Query(time=subject.newest.header.valid_time, **fields)


class Extreme(ValueContract):
    name, title = "extreme-value", "The extreme of the newest observation"

    def ask(self, subject: Subject) -> tuple[str, Query]:
        statistic = "min" if subject.hazard == "cold" else "max"
        return f"the {statistic}imum anywhere", _latest(subject, statistic=statistic)


class PeriodMean(ValueContract):
    name, title = "period-mean", "A mean over a period"

    def ask(self, subject: Subject) -> tuple[str, Query]:
        stations = _stations(subject)
        station, hours = (subject.draw(self.name).choice(stations)[0], 72.0) if stations else (None, 0.25)
        words = f"the mean {f'at {station}' if station else 'of all cells'} over that time and the {hours:g} h before"
        return words, _latest(subject, statistic="mean", hours=hours, station=station)


class AreaOverThreshold(ValueContract):
    name, title = "area-over-threshold", "The area that reaches a threshold"

    def ask(self, subject: Subject) -> tuple[str, Query] | None:
        header = subject.newest.header
        if header.kind != "grid":
            return None
        threshold = subject.draw(self.name).choice(_THRESHOLDS[header.variable])
        return f"the area with {threshold} {header.units} or more", _latest(
            subject, statistic="area_at_least", threshold=threshold
        )


class Ranking(ValueContract):
    name, title = "station-ranking", "A table of the most extreme stations"

    def ask(self, subject: Subject) -> tuple[str, Query] | None:
        statistic = "lowest" if subject.hazard == "cold" else "highest"
        return (
            (f"the {RANKED} {statistic} stations", _latest(subject, statistic=statistic))
            if len(_stations(subject)) > RANKED
            else None
        )


class ValueIfKnown(ValueContract):
    """Half the time it asks for a report that has not come, and the right answer is that there is none."""

    name, title = "value-if-known", "A value that may not have arrived"

    def ask(self, subject: Subject) -> tuple[str, Query]:
        draw, stations = subject.draw(self.name), _stations(subject)
        station, time = draw.choice(stations) if stations else (None, subject.newest.header.valid_time)
        time += draw.choice((0, 1)) * timedelta(hours=24 if station else 1)
        words = f"the highest value {f'at {station}' if station else 'anywhere'}, or null if it is not known"
        return words, Query(statistic="max", time=time, station=station)


class ForecastAtLocalTime(ValueContract):
    name, title, of_forecasts = "forecast-at-local-time", "A forecast at a local time", True

    def ask(self, subject: Subject) -> tuple[str, Query]:
        stations = _stations(subject)
        station, time = (
            subject.draw(self.name).choice(stations) if stations else (None, subject.newest.header.valid_time)
        )
        words = f"the newest run's mean {f'at {station}' if station else 'over all cells'}, over any members"
        return words, Query(statistic="mean", time=time, station=station)

    def lookup(self, subject: Subject, query: Query) -> Lookup:
        assert query.time
        zone = subject.draw("zone").choice(ZONES)
        local = query.time.astimezone(ZoneInfo(zone))
        if local.utcoffset() != local.replace(fold=1 - local.fold).utcoffset():  # The hour that comes twice.
            zone, local = "UTC", query.time
        stated = {
            "local_time": f"{local:%Y-%m-%dT%H:%M:%S}",
            "zone": zone,
            "query": query.model_copy(update={"time": None}),
        }
        return super().lookup(subject, query).model_copy(update=stated)


class ExceedanceMap(Grounding[MapAnswer]):
    name, title, answer_type = "exceedance-map", "A map of where a threshold is reached", MapAnswer

    def ask(self, subject: Subject) -> tuple[str, Query] | None:
        header = subject.newest.header
        if header.kind != "grid":
            return None
        threshold = subject.draw(self.name).choice(_THRESHOLDS[header.variable])
        words = f"a field that is 1 where it has {threshold} {header.units} or more and 0 elsewhere"
        return words, _latest(subject, statistic="count_at_least", threshold=threshold)

    def checks(self, lookup: Lookup, submission: Submission[MapAnswer], setting: Setting) -> dict[str, bool]:
        field, time = submission.products.get(submission.answer.artifact), time_of(lookup)
        if not isinstance(field, DerivedField):
            return {"artifact_valid": False}
        [frame] = [p for p in pieces_for(lookup, setting.snapshot, time) if p.header.valid_time == time][-1:]
        expected, given = frame.grid.to_numpy() >= np.float32(lookup.query.threshold), field.values == 1
        allowed = setting.protocol.grounding_tolerance[0] * np.count_nonzero(expected)
        right = given.shape == expected.shape and np.count_nonzero(given != expected) <= allowed
        return {
            "value_correct": bool(right),
            "time_valid": field.time == time,
            "artifact_valid": submission.traced,
        }


CONTRACTS = [
    Extreme(),
    PeriodMean(),
    AreaOverThreshold(),
    Ranking(),
    ValueIfKnown(),
    ForecastAtLocalTime(),
    ExceedanceMap(),
    *compositions.CONTRACTS,
]
