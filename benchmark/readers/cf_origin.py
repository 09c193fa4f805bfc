"""Who made a CF file. Converters drop the model and the member from the header, so the name counts too."""

import re
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any

from benchmark.contracts.objects import SourceCard
from benchmark.readers import models
from benchmark.readers.cf import text
from benchmark.readers.cf_times import has_model_calendar
from benchmark.readers.netcdf import stated_time
from benchmark.readers.reading import InputFile, Provenance
from benchmark.readers.sources import KNOWN_SOURCES, variant

SIMULATED_ATTRIBUTE = "wrb_simulated"

_MODELS = re.compile(r"(?<![a-z])(naefs|gefs|hrrr|aifs|wrf|(?:gfs|rap|nam|ifs)(?![a-z]))")
_MEMBER = re.compile(r"(?<![a-z0-9])(?:ge)?([cp]\d\d)(?![a-z0-9])")
_MEAN = re.compile(r"(?:(?<![a-z])|(?<=efs)|(?<=ge))(?:avg|mean)(?![a-z])")
_SPREAD = re.compile(r"(?:(?<![a-z])|(?<=efs)|(?<=ge))(?:spr|spread)(?![a-z])")
# A file made later than this after its run is a copy, whose date says nothing.
_FRESH = timedelta(days=2)


class Origin:
    def __init__(self, dataset: Any, file: InputFile) -> None:
        self.name = file.name.lower()
        about = " ".join(text(dataset, key) for key in ("title", "source", "model", "dataset_id")).lower()
        found = _MODELS.search(about) or _MODELS.search(self.name)
        self.model = found[1] if found else ""
        self.created = stated_time(dataset, "date_created")
        self.licence = text(dataset, "license") or text(dataset, "licence")
        self.simulated = bool(text(dataset, SIMULATED_ATTRIBUTE))
        self.hindsight = self._hindsight(dataset, about)

    def _hindsight(self, dataset: Any, about: str) -> SourceCard | None:
        # Files from the Climate Data Store say only this, and a forecast among them has a lead.
        from_store = "expver" in dataset.variables and "step" not in dataset.variables
        if from_store or re.search(r"era-?5", f"{about} {self.name}"):
            return KNOWN_SOURCES["era5"]
        if "reanalysis" in about:
            return SourceCard(name="reanalysis", kind="reanalysis", title="Reanalysis")
        if has_model_calendar(dataset) or re.search(r"cmip\d|rcp\d\d|ssp\d{3}", f"{about} {self.name}"):
            return SourceCard(name="climate", kind="reanalysis", title="Climate record or projection")
        return None

    def member(self) -> str:
        if self.model not in ("gefs", "naefs"):
            return ""
        if found := _MEMBER.search(self.name):
            return found[1]
        return "mean" if _MEAN.search(self.name) else "spread" if _SPREAD.search(self.name) else ""

    def observed(self, card: SourceCard) -> Provenance:
        return self._marked(Provenance(card=self.hindsight or card, retrospective=bool(self.hindsight)))

    def forecast(self, issue_time: datetime, valid_time: datetime, member: str) -> Provenance:
        card = SourceCard(name="model", kind="model", title="Forecast grid")
        if self.model:
            card = variant(self.model, "subhourly" if "subh" in self.name else "")
        made = self.created if self.created and self.created < issue_time + _FRESH else None
        card = models.as_ensemble(card) if member else card
        return self._marked(models.forecast_provenance(card, valid_time - issue_time, made))

    def _marked(self, provenance: Provenance) -> Provenance:
        # The file's title is left out: it may name the event, and participants read the card.
        card = provenance.card.model_copy(update={"licence": self.licence or provenance.card.licence})
        return replace(provenance, card=card, simulated=self.simulated)
