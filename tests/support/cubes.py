"""Small cubes in memory, and episodes on them, for tests that need no database."""

import hashlib
import json
from datetime import UTC, datetime, timedelta

import numpy as np
import pandas as pd

from agentrun.agents.registry import AgentOptions, find_agent
from agentrun.episode.conduct import conduct, standard_claims
from agentrun.episode.workspace import Case
from benchmark.contracts.grid import Grid
from benchmark.contracts.objects import CANONICAL_UNITS, SourceCard, SourceObject
from benchmark.contracts.protocol import Protocol
from benchmark.contracts.snapshot import Cube
from benchmark.tracks.contract import Setting
from benchmark.tracks.registry import contracts
from benchmark.tracks.scoring import score_task

START = datetime(2020, 6, 1, 18, tzinfo=UTC)
GRID = Grid(crs="", x0=0, y0=0, dx=4000, dy=-4000, nx=48, ny=40)


def minute(number):
    return START + timedelta(minutes=number)


class CubeBuilder:
    def __init__(self):
        self.objects, self.payloads, self.cards = [], {}, {}

    def add(self, source, source_kind, variable, payload, valid_time, available_time, **header):
        if isinstance(payload, dict):
            kind, data = "text" if "text" in payload else "layer", json.dumps(payload).encode()
        elif isinstance(payload, pd.DataFrame):
            kind, data = "table", payload.to_csv().encode()
        else:
            kind, data = "grid", payload.to_numpy().tobytes() + repr(Grid.of(payload)).encode()
        item = SourceObject(
            **{"units": CANONICAL_UNITS.get(variable, ""), **header},
            source=source,
            kind=kind,
            variable=variable,
            valid_time=valid_time,
            available_time=available_time,
            basis="rule" if available_time else "unknown",
            retrieved_at=START,
            sha256=hashlib.sha256(data).hexdigest(),
        )
        self.objects.append(item)
        self.payloads[item.sha256] = payload
        self.cards.setdefault(source, SourceCard(name=source, kind=source_kind))
        return self

    def radar(
        self, frames, *, step=10, lag=5, grid=GRID, source="radar", variable="precipitation_rate", **header
    ):
        for index, values in enumerate(frames):
            field = grid.field(values, units=CANONICAL_UNITS[variable])
            self.add(
                source, "radar", variable, field, minute(index * step), minute(index * step + lag), **header
            )
        return self

    def build(self):
        return Cube(self.objects, self.cards, lambda item: self.payloads[item.sha256])


def moving_storm(count=16, grid=GRID):
    """A round storm of 40 mm/h that moves one cell east a frame."""
    y, x = np.indices(grid.shape)
    return [40 * np.exp(-((x - 10 - step) ** 2 + (y - 20) ** 2) / 30) for step in range(count)]


def setting_at(cube, time, protocol=None):
    return Setting(cube.at(time), cube.truth(), protocol or Protocol())


def pose(setting, contract):
    return list(contracts()[contract].pose(setting))


def case_of(setting, tasks, mode="oracle", **options):
    handed = standard_claims(tasks, setting.snapshot, setting.protocol, mode)
    return Case(
        tasks,
        options.pop("snapshot", setting.snapshot),
        setting.protocol,
        mode=mode,
        handed=handed,
        **options,
    )


def play(agent, setting, tasks, **options):
    """Plays one episode with a function or a named agent. Returns the episode and each task's score."""
    answer = find_agent(agent).make(AgentOptions()) if isinstance(agent, str) else agent
    episode = conduct(case_of(setting, tasks, **options), answer)
    return episode, [score_task(c.task, c.outcome, c.submission, setting) for c in episode.closures]
