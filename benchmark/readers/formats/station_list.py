"""A list of stations, as a layer of points. Station readers take positions from it too."""

from collections.abc import Iterator

from benchmark.readers.exposure.layers import feature, layer, point
from benchmark.readers.reading import InputFile, Reading, ReadOptions
from benchmark.readers.stations.positions import is_station_list, stations_of

NAME = "station list"
ORDER = 68


def recognises(file: InputFile) -> bool:
    return is_station_list(file)


def read(file: InputFile, options: ReadOptions) -> Iterator[Reading]:
    features = [
        feature(point(station.longitude, station.latitude), id=station.id, name=station.name)
        for station in stations_of(file)
    ]
    yield from layer("stations", features, options, source="station-list")
