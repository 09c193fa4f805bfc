from argparse import ArgumentParser
from typing import Any

from wrb_web.cli import WrbCommand


class Command(WrbCommand):
    help = "Make simulated events, which --cube NAME then selects together, or one continuous stream."

    def add_options(self, parser: ArgumentParser) -> None:
        parser.add_argument("--cube", required=True, metavar="NAME")
        size = parser.add_mutually_exclusive_group()
        size.add_argument("--events", type=int, metavar="N", help="separate events (default 1)")
        size.add_argument("--stream-days", type=int, metavar="N", help="days of weather as it comes")
        size.add_argument(
            "--station-days", type=int, metavar="N", help="days of station forecasts that try a memory"
        )
        parser.add_argument("--seed", type=int, default=0, metavar="S")

    def run(self, **options: Any) -> dict[str, Any]:
        from benchmark.evidence.simulation import simulate, simulate_stations, simulate_stream
        from benchmark.simulator.station_stream import Script

        name, seed, days = options["cube"], options["seed"], options["stream_days"]
        noun = "events" if days is None else "files"

        def progress(done: int, total: int) -> None:
            self.progress(f"Simulated {done} of {total} {noun}")

        if options["station_days"] is not None:
            days = options["station_days"]
            events, cubes = 0, [simulate_stations(name, Script(days, seed))]
        elif days is None:
            events = 1 if options["events"] is None else options["events"]
            cubes = simulate(name, events=events, seed=seed, progress=progress)
        else:
            events, cubes = 0, [simulate_stream(name, days=days, seed=seed, progress=progress)]
        names = [cube.name for cube in cubes]
        return {"cube": name, "events": events, "stream_days": days, "simulated": True, "cubes": names}

    def describe(self, document: dict[str, Any]) -> str:
        made = "{stream_days} simulated days" if document["stream_days"] else "{events} simulated events"
        return (made + ", which `--cube {cube}` selects.").format(**document)
