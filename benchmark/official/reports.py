"""Storm reports, each once."""

import pandas as pd

from benchmark.contracts.objects import TABLE_COLUMNS
from benchmark.contracts.snapshot import Holdings


def storm_reports(holdings: Holdings, source: str) -> pd.DataFrame:
    """Summaries repeat earlier reports, and corrections restate them: of one event, time and place, the last stands."""
    items = holdings.objects(source=source, variable="storm_report")
    items.sort(key=lambda item: item.issue_time or item.valid_time)
    if not items:
        return pd.DataFrame(columns=[*TABLE_COLUMNS, "event", "magnitude", "magnitude_units", "remarks"])
    rows = pd.concat(
        [holdings.table(item) for item in items], keys=range(len(items)), names=["product", "row"]
    )
    rows = rows[rows["value"] > 0].reset_index("product")
    same = [
        name for name in ("valid_time", "latitude", "longitude", "event", "reported_as", "id") if name in rows
    ]
    latest = rows.groupby(same, dropna=False)["product"].transform("max")
    return (
        rows[rows["product"] == latest].drop(columns="product").sort_values("valid_time", ignore_index=True)
    )
