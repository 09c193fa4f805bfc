import numpy as np
from django.core.files.base import ContentFile

from agentrun.analyst.models import DataSet
from agentrun.analyst.sources import add_files
from wrb_web.accounts.models import User

ORDER = 5
NAME = "Two made-up towns, 1976-2025"


def seed(admin: User) -> None:
    if DataSet.objects.filter(owner=admin, name=NAME).exists():
        return
    random, days = np.random.default_rng(0), np.arange("1976", "2026", dtype="M8[D]")
    years = np.arange(len(days)) / 365.25
    lines = ["date,station,tmax (degC),tmin (degC),rain (mm)"]
    for town, normal, swing in (("Northfield", 14, 12), ("Southport", 22, 7)):
        weather = random.normal(0, 3, len(days)) + random.normal(0, 0.4, 51)[years.astype(int)]
        high = normal - swing * np.cos(2 * np.pi * (years - 0.05)) + 0.03 * years + weather
        low = high - random.uniform(5, 12, len(days))
        rain = random.gamma(0.7, 11, len(days)) * (random.random(len(days)) < 0.3)
        lines += [
            f"{d},{town},{a:.1f},{b:.1f},{c:.1f}" for d, a, b, c in zip(days, high, low, rain, strict=True)
        ]
    file = ContentFile("\n".join(lines).encode(), "simulated-towns.csv")
    add_files(DataSet(owner=admin, name=NAME, shared=True, simulated=True), [file])
