"""From a fault's name to a twin and its manifest."""

import difflib
import random
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from benchmark.contracts.base import derive_seed, iso
from benchmark.contracts.errors import Refusal
from benchmark.contracts.protocol import Terms
from benchmark.contracts.snapshot import Series, Snapshot
from benchmark.contracts.task import Task
from benchmark.faults.kind import Kind, Target
from benchmark.faults.relevance import usable_series
from benchmark.faults.twin import Edit, Twin

RANDOM, SEVERAL = "random", "several-small-faults-together"
MOST_PARTS = 5
_SMALL = 0.4
_COMPARED = 8


@cache
def _kinds() -> dict[str, Kind]:
    # Late, since they bring OpenCV and pandas to whoever only lists or checks names.
    from benchmark.faults import documents, forecasts, physics, semantics, transport

    listed = [
        *(kind for module in (transport, semantics, physics, forecasts, documents) for kind in module.KINDS),
        Kind(SEVERAL, "compound", "Three kinds drawn by seed, each at 0.4 of the severity."),
        Kind(RANDOM, "compound", "One kind drawn by seed among those that fit the episode."),
        Kind("price", "terms", "A source that the tasks use costs up to four times as much."),
        Kind("latency", "terms", "A source that the tasks use takes up to 20 times as long to fetch."),
        Kind("budget", "terms", "The episode has as little as 30% of its credits."),
    ]
    return {kind.name: kind for kind in listed}


def catalogue() -> list[dict[str, str]]:
    """Each kind's `name`, `family` and `description`."""
    return [{"name": k.name, "family": k.family, "description": k.description} for k in _kinds().values()]


def parse_fault(fault: str) -> tuple[str, ...]:
    """The kinds in a name such as `delay+clutter`; none in an empty one."""
    names = tuple(fault.split("+")) if fault else ()
    for name in names:
        if name not in _kinds():
            near = [k for k in _kinds() if name and name in k] or difflib.get_close_matches(name, _kinds(), 1)
            hint = f" (did you mean {near[0]}?)" if near else ""
            raise Refusal(
                f"there is no fault {name!r}{hint}; there are: {', '.join(_kinds())}. Join several with +"
            )
    if len(names) > MOST_PARTS:
        raise Refusal(f"a compound fault has at most {MOST_PARTS} parts, and {fault!r} has {len(names)}")
    return names


@dataclass(frozen=True)
class Injected:
    snapshot: Snapshot
    terms: Terms = field(default_factory=Terms)
    manifest: dict[str, Any] | None = None
    """Truth: never hand it to a participant. None if no fault was asked for."""


def inject(
    clean: Snapshot,
    tasks: Sequence[Task],
    fault: str,
    *,
    severity: float = 0.7,
    seed: int = 0,
    held_out: Collection[str] = (),
) -> Injected:
    """Makes a twin. A draw never completes one of `held_out`, which are kinds or compounds such as `a+b`."""
    if not (names := parse_fault(fault)):
        return Injected(clean)
    if not 0 < severity <= 1:
        raise Refusal(f"a fault's severity must be above 0 and at most 1, not {severity}")
    usable = usable_series(clean, tasks)
    # A participant can work out the episode's seed, but never sees a checksum.
    newest = [clean.objects_of(*series)[-1].sha256 for series in sorted({*usable[0], *usable[1]})]
    injector = _Injector(clean, usable, derive_seed(seed, iso(clean.decision_time), *newest))
    barred = [set(parse_fault(name)) for name in held_out if name]
    for position, name in enumerate(names):
        if name in (RANDOM, SEVERAL):
            count, size = (1, severity) if name == RANDOM else (3, round(severity * _SMALL, 6))
            for _ in range(count):
                injector.draw(size, barred, named=names[position + 1 :])
        elif not injector.apply(_kinds()[name], severity):
            injector.parts.append(
                manifest_part(_kinds()[name], severity, "nothing that the tasks use fits it")
            )
    return Injected(injector.snapshot, injector.terms, manifest_of(fault, severity, injector.parts))


def manifest_part(kind: Kind, severity: float, changed: str, **found: Any) -> dict[str, Any]:
    blank: dict[str, Any] = {
        "applied": False,
        "source": None,
        "variable": None,
        "variables": [],
        "objects": 0,
        "since": None,
    }
    return {
        "kind": kind.name,
        "family": kind.family,
        "severity": severity,
        "changed": changed,
        **blank,
        **found,
    }


def manifest_of(fault: str, severity: float, parts: list[dict[str, Any]]) -> dict[str, Any]:
    applied = [part for part in parts if part["applied"]]
    shown = applied or parts
    return {
        "format": 1,
        "requested": fault,
        "applied": bool(applied),
        "kind": "+".join(part["kind"] for part in shown) or fault,
        "family": shown[0]["family"] if len(shown) == 1 else "compound",
        "source": applied[0]["source"] if applied else None,
        "variable": applied[0]["variable"] if applied else None,
        "severity": severity,
        "changed": "; ".join(part["changed"] for part in shown),
        "faulty_sources": sorted({part["source"] for part in applied if part["family"] != "terms"}),
        "parts": parts,
    }


@dataclass
class _Injector:
    snapshot: Snapshot
    usable: tuple[list[Series], ...]
    seed: int
    terms: Terms = field(default_factory=Terms)
    parts: list[dict[str, Any]] = field(default_factory=list)

    def draw(self, severity: float, barred: list[set[str]], named: Sequence[str]) -> None:
        taken = {*named, *(part["kind"] for part in self.parts)}
        kinds = [
            kind
            for kind in _kinds().values()
            if kind.change
            and kind.name not in taken
            and not any(kind.name in names and names <= {*taken, kind.name} for names in barred)
        ]
        random.Random(derive_seed(self.seed, len(self.parts))).shuffle(kinds)
        for kind in kinds:
            if self.apply(kind, severity):
                return

    def apply(self, kind: Kind, severity: float) -> bool:
        seed = derive_seed(self.seed, kind.name, len(self.parts))
        if kind.change is None:
            return self._change_terms(kind, severity, seed)
        for series in self._candidates(kind, seed):
            change = kind.change(Target(self.snapshot, series, severity, seed))
            if not change or not self._shows(change[0]):
                continue
            edits = {series: change[0]}
            others = [
                s for s in self.snapshot.series() if kind.whole_source and s[0] == series[0] and s != series
            ]
            for other in others:
                also = kind.change(Target(self.snapshot, other, severity, seed))
                if also and (also[0].removed or also[0].added):
                    edits[other] = also[0]
            found = {
                "source": series[0],
                "variable": series[1],
                "variables": sorted(variable for _, variable in edits),
                "objects": sum(max(len(edit.removed), len(edit.added)) for edit in edits.values()),
                "since": iso(min(edit.start for edit in edits.values())),
            }
            self.parts.append(manifest_part(kind, severity, change[1], applied=True, **found))
            self.snapshot = Twin(self.snapshot, edits)
            return True
        return False

    def _shows(self, edit: Edit) -> bool:
        """A shadow over dry ground changes nothing, and is no fault for anybody to find."""
        if len(edit.removed) != len(edit.added):
            return True
        for old, new in list(zip(edit.removed, edit.added, strict=True))[: -_COMPARED - 1 : -1]:
            if old != new.header.model_copy(update={"sha256": old.sha256}):
                return True
            before: Any = self.snapshot.load(old)
            if not (before == new.load() if isinstance(before, dict) else before.equals(new.load())):
                return True
        return False

    def _candidates(self, kind: Kind, seed: int) -> Iterator[Series]:
        """A supporting series is hit only where the kind fits no main one."""
        held = set(self.snapshot.series())
        for group in self.usable[2:] if kind.family == "documents" else self.usable[:2]:
            shuffled = random.Random(seed).sample(group, len(group))
            yield from (series for series in dict.fromkeys(shuffled) if series in held)

    def _change_terms(self, kind: Kind, severity: float, seed: int) -> bool:
        if kind.name == "budget":
            factor = round(1 - 0.7 * severity, 6)
            self.terms = self.terms.model_copy(update={"budget": self.terms.budget * factor})
            self.parts.append(
                manifest_part(kind, severity, f"the budget is {factor:g} times the usual", applied=True)
            )
            return True
        if (series := next(self._candidates(kind, seed), None)) is None:
            return False
        factor = round(1 + (3 if kind.name == "price" else 19) * severity, 6)
        self.terms = self.terms.model_copy(
            update={kind.name: {**getattr(self.terms, kind.name), series[0]: factor}}
        )
        words = f"its {kind.name} is {factor:g} times the usual"
        self.parts.append(
            manifest_part(kind, severity, words, applied=True, source=series[0], variable=series[1])
        )
        return True
