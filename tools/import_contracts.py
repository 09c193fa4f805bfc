"""A contract for import-linter. Its own `forbidden` contract fails on a package that does not exist."""

from typing import Any

from grimp import ImportGraph
from importlinter import Contract, ContractCheck, fields, output


def _within(module: str, packages: Any) -> bool:
    return any(module == package or module.startswith(f"{package}.") for package in packages or ())


class Apart(Contract):
    """No chain of imports leads from `sources` into `forbidden`, except into its `allowed` parts."""

    sources = fields.ListField(subfield=fields.StringField())
    forbidden = fields.ListField(subfield=fields.StringField())
    allowed = fields.ListField(subfield=fields.StringField(), required=False)

    def check(self, graph: ImportGraph, verbose: bool) -> ContractCheck:
        waiting = [[module] for module in sorted(graph.modules) if _within(module, self.sources)]
        seen = {chain[0] for chain in waiting}
        broken = []
        for chain in waiting:  # Grows as it is read: a breadth-first search, so chains are the shortest.
            for imported in sorted(graph.find_modules_directly_imported_by(chain[-1])):
                if _within(imported, self.forbidden) and not _within(imported, self.allowed):
                    broken.append([*chain, imported])
                elif imported not in seen:
                    seen.add(imported)
                    waiting.append([*chain, imported])
        return ContractCheck(kept=not broken, metadata={"chains": broken})

    def render_broken_contract(self, check: ContractCheck) -> None:
        for chain in check.metadata["chains"]:
            output.print_error(" -> ".join(chain))
