"""Real county shapes with made-up people and facilities, which are the same in every event."""

from collections.abc import Iterator

import numpy as np

from benchmark.contracts.objects import TIMELESS, ObjectHeader
from benchmark.readers.exposure.facilities import aggregate_facilities
from benchmark.readers.exposure.layers import feature, point
from benchmark.readers.reading import Reading
from benchmark.simulator.sources import provenance
from benchmark.simulator.weather import Weather

# People served by one facility, and its mean capacity.
_FACILITIES = {"hospital": (45_000, 140), "school": (3_500, 450), "nursing_home": (18_000, 80)}


def layers(weather: Weather) -> Iterator[Reading]:
    people, facilities = [], []
    for county in weather.counties:
        rng = np.random.default_rng(int(county.id))
        population = int(min(rng.lognormal(np.log(24_000), 1.3), 2_500_000))
        about = {"id": county.id, "name": county.name, "state": county.state, "population": population}
        people.append(feature(county.geometry, **about))
        for kind, (served, size) in _FACILITIES.items():
            if count := int(rng.poisson(population / served)):
                totals = {"count": count, "capacity": int(count * size * rng.uniform(0.7, 1.3))}
                facilities.append(feature(point(*county.centre), type=kind, county=county.id, **totals))
    for variable, features in (("population", people), ("facilities", aggregate_facilities(facilities))):
        header = ObjectHeader(
            source="exposure", kind="layer", variable=variable, units="1", valid_time=TIMELESS, revision=1
        )
        collection = {"type": "FeatureCollection", "features": features}
        yield Reading(header, collection, provenance("exposure"), weather.plan.time(0))
