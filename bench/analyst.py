"""The analyst's speed on 151 years of daily model output."""

from bench.measure import cpu_seconds, real_data, report


def main() -> None:
    from agentrun.analyst.data.opening import open_files
    from agentrun.analyst.engine.turns import ask

    folder = real_data() / "climate"
    trend, level = "Is Vancouver getting hotter in summer?", "The 100-year daily rainfall in Amos"
    for what, question, file in (
        ("first question of a process, with its imports", level, "observed/ahccd_1950-2013.nc"),
        ("new question, reading the 151-year file", trend, "cmip/CanESM2_1950-2100.nc"),
        ("another new question", level, "cmip/CanESM2_1950-2100.nc"),
        ("repeated question", level, "cmip/CanESM2_1950-2100.nc"),
    ):
        seconds = cpu_seconds(lambda asked=question, own=file: ask(asked, open_files([folder / own])))
        report(f"{what} (CPU)", seconds)
