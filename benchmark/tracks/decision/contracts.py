"""One contract for each decision-maker of the protocol."""

from benchmark.tracks.decision.deciding import DecisionContract


class SiteClosure(DecisionContract):
    name, title = "site-closure", "Site closure"


class ShelterResponse(DecisionContract):
    name, title = "shelter-response", "Shelter response"


class CrewAllocation(DecisionContract):
    name, title = "crew-allocation", "Crew allocation"


class HospitalReadiness(DecisionContract):
    name, title = "hospital-readiness", "Hospital readiness"


class WarningProposal(DecisionContract):
    name, title = "warning-proposal", "Warning proposal"


CONTRACTS = [SiteClosure(), ShelterResponse(), CrewAllocation(), HospitalReadiness(), WarningProposal()]
