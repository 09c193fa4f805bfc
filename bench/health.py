"""Which of T2's subtle faults the health model can see, when every source is inspected."""

from collections.abc import Iterable, Iterator
from typing import Any

import pandas as pd


def _beliefs(tasks: Iterable[tuple[str, Any, Any]]) -> Iterator[tuple[str, str, bool, float]]:
    from agentrun.controller.features import health_features
    from agentrun.controller.specialists import Dossier
    from agentrun.episode.workspace import Case
    from agentrun.training.replay import SUBTLE, faulty_aspects, survey
    from agentrun.training.services import load_fit, newest_training
    from benchmark.faults import inject

    training = newest_training()
    assert training
    health = load_fit(training.sha256).health["any"]
    for data, row, setting in tasks:
        for kind in ("", *SUBTLE["T2"]) if row.track == "T2" else ():
            twin = inject(setting.snapshot, [row.task], kind, seed=row.task.seed)
            faulty = faulty_aspects(twin.manifest)
            if kind and not faulty:
                continue
            found = survey(Case([row.task], twin.snapshot, setting.protocol, budget="high"))
            for source, dossier in (found["dossiers"] | found["stations"]).items():
                if source in faulty or not kind:
                    chance = health.members([health_features(found["task"], Dossier(**dossier))]).mean()
                    yield data, kind, row.task.params.get("variable") == "precipitation_amount", chance


def print_by_kind(tasks: Iterable[tuple[str, Any, Any]]) -> None:
    from sklearn.metrics import roc_auc_score

    for data, found in pd.DataFrame(_beliefs(tasks), columns=["data", "kind", "rain", "chance"]).groupby(
        "data"
    ):
        parts = {kind: found[found["kind"].isin(["", kind])] for kind in found["kind"].unique() if kind}
        parts |= {"rain tasks": found[found["rain"]], "other tasks": found[~found["rain"]]}
        areas = (
            f"{name} {roc_auc_score(part['kind'] != '', part['chance']):.2f}" for name, part in parts.items()
        )
        print(f"{data}, AUROC against clean twins: {', '.join(areas)}")
