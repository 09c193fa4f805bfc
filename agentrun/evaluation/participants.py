"""Turns a name or a function into an agent, with what it must be handed."""

import inspect
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from importlib import import_module
from pathlib import Path
from typing import Any

from agentrun.agents.registry import SHIPPED_FIT, AgentOptions, AgentSpec, Answer, find_agent, simple
from agentrun.episode.toolbox import described_tools
from agentrun.evaluation.staging import Staged
from agentrun.ledger.tally import harmed_sources
from agentrun.llm import LanguageModel, configured, connect
from benchmark.contracts.base import canonical_json, digest, file_sha256
from benchmark.contracts.errors import Refusal

Agent = str | AgentSpec | Callable[..., object]
"""A built-in or installed agent's name, `MODULE:FUNCTION`, or a function that takes an episode."""


def oracle_resources(spec: AgentSpec, staged: Staged) -> dict[str, Any]:
    """The protocol, and whatever of the truth an oracle baseline is told."""
    resources: dict[str, Any] = {"protocol": staged.case.protocol}
    if "faulty_sources" in spec.needs:
        resources["faulty_sources"] = frozenset(harmed_sources(staged.manifest))
        resources["conditions"] = [task.hidden for task in staged.case.tasks]
    if "best_subset" in spec.needs:
        from agentrun.training.replay import best_subset

        resources["best_subset"] = partial(best_subset, staged.case, staged.setting)
    return resources


def _imported(reference: str) -> AgentSpec:
    """`my_agent:answer` or `path/to/my_agent.py:answer`. The working folder is searched too."""
    place, _, name = reference.rpartition(":")
    folder, module = (Path(place).parent, Path(place).stem) if place.endswith(".py") else (Path(), place)
    if (searched := str(folder.resolve())) not in sys.path:
        sys.path.insert(0, searched)
    try:
        found = getattr(import_module(module), name)
    except Exception as error:
        raise Refusal(f"the agent {reference} does not load: {type(error).__name__}: {error}") from error
    return _of_object(found, reference)


def _of_object(agent: object, name: str) -> AgentSpec:
    if isinstance(agent, AgentSpec):
        return agent
    if not callable(agent) or inspect.iscoroutinefunction(agent):
        raise Refusal(f"the agent {name} must be an ordinary function that takes an episode")
    return simple(name, agent)


@dataclass
class Participant:
    """It travels to each worker process, which loads the fit and the language model for itself."""

    agent: Agent
    model: str = ""
    fit: Path | None = None
    protocol: int = 1

    def __getstate__(self) -> dict[str, Any]:
        return {"agent": self.agent, "model": self.model, "fit": self.fit, "protocol": self.protocol}

    @cached_property
    def spec(self) -> AgentSpec:
        if isinstance(self.agent, str):
            return _imported(self.agent) if ":" in self.agent else find_agent(self.agent).under(self.protocol)
        return _of_object(self.agent, getattr(self.agent, "__name__", type(self.agent).__name__))

    @cached_property
    def uses_model(self) -> bool:
        if "proposer" in self.spec.needs:
            return configured(self.model)
        return "model" in self.spec.needs

    def check(self) -> None:
        """Refuses now, before any work, if the agent does not load or lacks what it needs."""
        self.resources  # noqa: B018

    @cached_property
    def resources(self) -> dict[str, Any]:
        found: dict[str, Any] = {}
        if "fit" in self.spec.needs or (self.fit and SHIPPED_FIT in self.spec.needs):
            found["fit"] = self._load_fit()
        if self.uses_model:
            found["model"] = connect(self.model)
        return found

    @property
    def language_model(self) -> LanguageModel | None:
        """With the count of all that it has used in this process."""
        return self.resources.get("model")

    def model_for_episode(self) -> LanguageModel | None:
        return self.language_model and self.language_model.for_episode()

    def _load_fit(self) -> Any:
        from agentrun.controller.bayes.fit import BayesFit
        from agentrun.controller.fit import Fit

        if self.fit is None:
            raise Refusal(
                f"{self.spec.name} needs a fit under protocol 1: give --fit the file from `wrb train --out`. "
                "For a suite or --protocol 2, one is installed"
            )
        kind, command = (
            (Fit, "wrb train --out") if "fit" in self.spec.needs else (BayesFit, "wrb train --suite")
        )
        try:
            return kind.model_validate_json(self.fit.read_bytes())
        except OSError as error:
            raise Refusal(f"{self.fit}: {error.strerror}") from error
        except ValueError as error:
            raise Refusal(
                f"{self.fit}: it is not a fit from `{command}`, which protocol {self.protocol} needs"
            ) from error

    def fingerprint(self) -> str:
        """Changes with the agent's name, model and fit, and with the text of a function of your own."""
        own = self.spec.make(AgentOptions()) if self._is_own_function() else None
        try:
            text = inspect.getsource(own) if own else ""
        except (OSError, TypeError):
            text = ""
        if self.language_model:  # A run that was stopped by its limit on tokens goes on with a higher one.
            text += canonical_json(self.language_model.settings.public() | {"max_tokens": None})
        if SHIPPED_FIT in self.spec.needs and not self.fit:
            from agentrun.controller.bayes.fit import shipped_sha256

            text += shipped_sha256()
        return digest(self.spec.name, self.model, self.fit and file_sha256(self.fit), text)

    def _is_own_function(self) -> bool:
        return not self.spec.needs and (not isinstance(self.agent, str) or ":" in self.agent)

    def for_episode(self, staged: Staged, model: LanguageModel | None = None) -> Answer:
        resources = self.resources | oracle_resources(self.spec, staged)
        if model:
            resources |= {"model": model, "tools": described_tools(staged.case.protocol.format)}
        return self.spec.make(AgentOptions(seed=staged.case.seed, model=self.model, resources=resources))
