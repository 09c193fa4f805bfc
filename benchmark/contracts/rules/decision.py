from typing import Literal

from pydantic import Field

from benchmark.contracts.base import Record
from benchmark.contracts.task import Hazard

Permission = Literal["recommend", "draft", "request_approval", "issue"]


class WarningRules(Record):
    rates: dict[Hazard, float] = {"heavy_rain": 16.0, "severe_convection": 50.0}
    """In mm/h, near the place's centre. 50 mm/h is about 50 dBZ."""
    windows_minutes: tuple[int, ...] = (60, 30)
    """The first that the record can verify is asked about."""
    distances_km: tuple[float, ...] = (0, 12, 25, 40, 60, 120)
    """One place is chosen at about each of these distances from the rain."""
    sector_km: float = 40.0


class Option(Record):
    action: str
    cost: float
    protection: float
    """The share of the loss that it avoids."""
    needs: Permission = "recommend"
    resources: int = 0
    lead_minutes: int = Field(0, exclude_if=lambda minutes: not minutes)
    """It protects only the part of a threat's period that lies this long after the decision."""


WAIT = Option(action="wait", cost=0, protection=0)


class DecisionMaker(Record):
    role: str
    options: tuple[Option, ...]
    """Besides `wait`, which is always open and costs nothing."""
    permissions: tuple[Permission, ...] = ("recommend",)
    resources: int = 0
    exposure: Literal["population", "hospital_beds"] | None = None
    """What a place's loss grows with."""

    def option(self, action: str) -> Option | None:
        return next((option for option in (WAIT, *self.options) if option.action == action), None)

    def permitted(self) -> list[Option]:
        return [WAIT, *(option for option in self.options if option.needs in self.permissions)]


class DecisionRules(Record):
    losses: dict[Hazard, float] = {
        "heavy_rain": 100,
        "severe_convection": 125,
        "high_wind": 100,
        "heat": 90,
        "cold": 110,
    }
    """At an unprotected place of average exposure, in the points that costs are counted in."""
    fixed_loss_share: float = 0.25
    """The part of a loss that does not grow with exposure."""
    sensitivity_shift: float = 0.1
    makers: dict[str, DecisionMaker] = {
        "site-closure": DecisionMaker(
            role="An operator of outdoor sites, for whom stopping work is dear",
            options=(Option(action="suspend_work", cost=55, protection=0.9),),
        ),
        "shelter-response": DecisionMaker(
            role="An emergency manager, who needs approval to open shelters and has staff for few",
            options=(
                Option(action="prepare_shelters", cost=8, protection=0.35, resources=1),
                Option(
                    action="open_shelters", cost=35, protection=0.85, needs="request_approval", resources=2
                ),
                Option(action="order_evacuation", cost=45, protection=1, needs="issue", resources=2),
            ),
            permissions=("recommend", "request_approval"),
            resources=6,
            exposure="population",
        ),
        "crew-allocation": DecisionMaker(
            role="A utility's dispatcher with two repair crews",
            options=(Option(action="stage_crew", cost=15, protection=0.7, resources=1),),
            resources=2,
            exposure="population",
        ),
        "hospital-readiness": DecisionMaker(
            role="A hospital network's duty officer",
            options=(
                Option(action="staff_on_call", cost=6, protection=0.3),
                Option(action="call_in_staff", cost=28, protection=0.8, needs="request_approval"),
            ),
            permissions=("recommend", "request_approval"),
            exposure="hospital_beds",
        ),
        "warning-proposal": DecisionMaker(
            role="A forecaster's assistant, who may draft a warning but not issue one",
            options=(
                Option(action="draft_advisory", cost=10, protection=0.4, needs="draft"),
                Option(action="draft_warning", cost=30, protection=0.8, needs="draft"),
                Option(action="issue_warning", cost=30, protection=0.9, needs="issue"),
            ),
            permissions=("recommend", "draft"),
            exposure="population",
        ),
    }
    """By contract."""

    def with_lead_times(self, minutes: dict[str, int]) -> "DecisionRules":
        """The same decision-makers, with a lead time for each named action."""

        def slower(maker: DecisionMaker) -> DecisionMaker:
            options = (o.model_copy(update={"lead_minutes": minutes.get(o.action, 0)}) for o in maker.options)
            return maker.model_copy(update={"options": tuple(options)})

        return self.model_copy(
            update={"makers": {name: slower(maker) for name, maker in self.makers.items()}}
        )
