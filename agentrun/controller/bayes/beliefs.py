"""All that the controller believes of one task's sources, and what each answer would then be worth."""

from functools import cache

import numpy as np

from agentrun.controller import recollection
from agentrun.controller.bayes import documents
from agentrun.controller.bayes.accounts import SOUND, STATES, Accounts
from agentrun.controller.bayes.answering import Remedy
from agentrun.controller.bayes.checks import Inspector, health_row
from agentrun.controller.bayes.fit import BayesFit, Setup
from agentrun.controller.fit import Values

_MOST_SOURCES = 8
"""The accounts grow as the subsets of the sources do."""


def sources_of(desk: Inspector) -> list[str]:
    return desk.play.relevant(desk)[:_MOST_SOURCES]


def setup_of(desk: Inspector) -> Setup:
    variable = "rain" if desk.track == "T1" else desk.asked["variable"]
    return Setup(desk.track, desk.task["contract"], variable, tuple(map(desk.role, sources_of(desk))))


class Beliefs:
    """Sources go by their place in `names`."""

    def __init__(self, desk: Inspector, fit: BayesFit) -> None:
        self.desk, self.fit, self.known = desk, fit, fit.tracks[desk.track]
        self.names, self.setup, self._situation = sources_of(desk), setup_of(desk), desk.situation()
        self.dossiers = {name: desk.dossier(name, rank) for rank, name in enumerate(self.names)}
        self.stake = float(np.exp(self.known.stake.members([self._situation])).mean())
        self.prior = self._without_signs = Accounts.prior(
            self.known.patterns_for(len(self.names), observed=desk.observer is not None),
            [dossier.kind for dossier in self.dossiers.values()],
            [self.known.odds.get(role, 1.0) for role in self.setup.roles],
        )
        self._signs: dict[int, Values] = {}
        self._expected = cache(self._by_account)

    @property
    def accounts(self) -> Accounts:
        return self._without_signs.given_signs(self._signs) if self._signs else self._without_signs

    def faulty(self) -> dict[str, float]:
        """Each source's chance of a fault, before calibration. One that is proved bad is faulty."""
        accounts = self.accounts
        return {
            name: 1 - float(accounts.of_source(n)[SOUND]) if self.dossiers[name].usable else 1.0
            for n, name in enumerate(self.names)
        }

    def suspect(self, source: int, ratio: float) -> None:
        """Takes in evidence that is `ratio` times as likely if the source is faulty."""
        faulty = self.prior.states[:, source] != SOUND
        self._without_signs = self._without_signs.given(np.where(faulty, ratio, 1.0))

    def recall(self) -> None:
        for source, name in enumerate(self.names):
            usual = 1 - self.prior.of_source(source)[SOUND]
            if (chance := recollection.fault_prior(self.desk, name, usual)) is not None:
                self.suspect(source, chance / (1 - chance) * (1 - usual) / usual)

    def read_bulletins(self) -> None:
        ratios = documents.bulletin_ratios(self.desk, [*self.names, self.desk.observer])
        self._without_signs = self._without_signs.given_bulletins(ratios, documents.REPORTED_SHARE)

    def weigh_signs(self, source: int) -> None:
        """Its newest signs replace its earlier ones, which they include."""
        if source not in self._signs and self._signs:
            # It is compared with one other source only: the gaps to several would tell the same thing twice.
            soundest = max(self._signs, key=lambda other: self.accounts.of_source(other)[SOUND])
            gap = self.desk.disagreement(self.names[soundest], self.names[source])
            if gap and self.known.discord:
                ratio = self.known.discord.ratio(self._situation | gap)
                self._without_signs = self._without_signs.given_disagreement(soundest, source, ratio)
        signs = self.dossiers[self.names[source]].signs
        self._signs[source] = self.known.ratios(health_row(self._situation, self.setup.roles[source], signs))

    def alarm_rates(self, source: int, verified: bool) -> Values:
        check = f"{'verified' if verified else 'alone'} {self.setup.roles[source]}"
        return self.known.alarm_rates(check, self.setup)

    def worths(self, sources: tuple[int, ...], remedy: Remedy) -> Values:
        """Of an answer, on the scale of a score, by account and member."""
        return self.stake * self._expected(sources, remedy)[:, :-1]

    def chance_of_gain(self, sources: tuple[int, ...], remedy: Remedy) -> float:
        """That the answer beats the floor."""
        return float(np.clip(self.accounts.chances @ self._expected(sources, remedy)[:, -1], 0.01, 0.99))

    def _by_account(self, sources: tuple[int, ...], remedy: Remedy) -> Values:
        states = self.prior.states[:, sources]
        codes = states @ len(STATES) ** np.arange(len(sources))
        _, first, inverse = np.unique(codes, return_index=True, return_inverse=True)
        roles = [self.setup.roles[source] for source in sources]
        used = (tuple(sorted(zip(roles, states[row].tolist(), strict=True))) for row in first)
        return np.asarray(np.array([self.fit.expected(self.setup, one, remedy) for one in used])[inverse])
