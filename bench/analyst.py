"""The analyst's speed on 151 years of daily model output."""

from bench.measure import real_data, report, wall_seconds


def main() -> None:
    import xarray  # noqa: F401  A server pays for this once.

    from agentrun.analyst.data.opening import open_files
    from agentrun.analyst.engine.turns import ask

    file = real_data() / "climate/cmip/CanESM2_1950-2100.nc"
    trend, level = "Is Vancouver getting hotter in summer?", "The 100-year daily rainfall in Amos"
    for what, question in (
        ("first question, with reading", trend),
        ("new question", level),
        ("repeat", level),
    ):
        report(f"analyst, {what}", wall_seconds(lambda asked=question: ask(asked, open_files([file]))))
