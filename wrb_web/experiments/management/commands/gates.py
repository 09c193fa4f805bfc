from typing import Any

from wrb_web.cli import WrbCommand


class Command(WrbCommand):
    help = "Judge the four gates from the finished experiments, on real and on simulated data."

    def run(self, **options: Any) -> dict[str, Any]:
        from wrb_web.experiments.gates import Evidence

        evidence = Evidence(self.admin)
        return {"gates": evidence.gates(), "expert_minutes": list(evidence.minutes())}

    def describe(self, document: dict[str, Any]) -> str:
        lines = []
        for row in document["gates"]:
            read = f"{row.suite}, " if row.suite else "no suite, "
            read += f"{row.split} split, " + "assumed availability, " * row.assumed_availability
            basis = f" ({read}{row.families} families{'' if row.reliable else ': unreliable'})"
            lines.append(f"Gate {row.gate} {row.title}, {row.data}: {row.status}{basis if row.split else ''}")
            tested = [check for check in row.evidence if check.holds is not None]
            lines += [
                f"  {'yes' if check.holds else 'NO '}  {check.claim}: {check.evidence}" for check in tested
            ]
            lines += [f"  Missing: {lack}" for lack in row.missing]
        lines.append("\nAn expert's minute")
        for row in document["expert_minutes"]:
            if found := row.found:
                who = "SIMULATED expert" if found.simulated_expert else "experts"
                read = f" ({row.suite}, {row.split} split)" if row.suite else ""
                lines.append(f"  {row.place}, {row.data} data{read}, {who}: {found}")
            else:
                lines.append(f"  {row.place}: missing {row.missing}")
        return "\n".join(lines)
