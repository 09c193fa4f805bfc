import pytest

from benchmark.tasks.models import StoredTask

TEXAS = ("--bbox", "-100", "28", "-94", "34")


def run_both_modes(wrb, tracks, *options):
    for mode in ("oracle", "chain"):
        chosen = [word for track in tracks for word in ("--track", track)]
        report = wrb("run", "--agent", "fixed-sop", "--cube", "case", "--mode", mode, *chosen, *options)
        assert (report["failed"], report["critical_violations"], report["gwas"]) == (0, 0, None)
        assert all(report["tracks"][track]["score"] > 0 for track in tracks)
        assert all(report["tracks"][track]["answered_share"] == 1 for track in ("T3", "T4"))


def test_june_storms_with_county_exposure(wrb, real_data):
    frames = sorted((real_data / "radar/mrms_preciprate_20190610").rglob("*.grib2*"))[:21:5]
    layers = [real_data / "exposure" / name for name in ("co-est2019-alldata.csv", "Hospitals.csv")]
    wrb("ingest", *frames, "--cube", "case", "--latency", "3min", *TEXAS)
    wrb("ingest", *layers, "--cube", "case", "--latency", "0min", "--assumed", *TEXAS)
    run_both_modes(wrb, ("T1", "T3", "T4"), "--at", "2019-06-10T00:13Z")
    threats = StoredTask.objects.filter(contract="shelter-response")[0].task.params["threats"]
    assert all(", " in threat["place"] and threat["population"] > 0 for threat in threats)


@pytest.mark.parametrize(
    ("hazard", "start", "at", "end"),
    [
        ("cold", "2021-02-01T00:00Z", "2021-02-13T13:00Z", "2021-02-18T00:00Z"),
        ("heat", "2021-06-14T00:00Z", "2021-06-26T13:00Z", "2021-07-01T00:00Z"),
    ],
    ids=["Texas freeze", "Northwest heat"],
)
def test_city_temperatures(wrb, real_data, hazard, start, at, end):
    case = real_data / "cases/nws_city_temperature"
    wrb("ingest", case, "--cube", "case", "--latency", "1h", "--start", start, "--end", end)
    run_both_modes(wrb, ("T2", "T3", "T4"), "--at", at)
    assert StoredTask.objects.filter(track__in=["T3", "T4"], hazard=hazard).count() == 10
