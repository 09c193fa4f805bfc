"""What all contracts with a grid of probabilities share: validity and scoring."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from benchmark.contracts.snapshot import Truth
from benchmark.contracts.task import MetricSums, Score, Task
from benchmark.metrics.brier import BrierSums, brier_sums
from benchmark.metrics.contingency import contingency_sums
from benchmark.metrics.fss import fss_sums
from benchmark.tracks.contract import Contract, InvalidAnswer, Setting, Submission
from benchmark.tracks.nowcast.probabilities import AskedEvent, GridAnswer, GridQuestion, ProbabilityGrid

Field = NDArray[np.float32]
WARNED = 0.5
"""A probability from here up counts as a forecast of the event, for CSI, POD, FAR and FSS."""


class GridContract(Contract[GridAnswer]):
    track = "T1"
    question_type = GridQuestion
    answer_type = GridAnswer

    @abstractmethod
    def observed(self, question: GridQuestion, truth: Truth) -> Iterator[Field]:
        """For each event in turn: 1 where it happened, 0 where not, NaN where nobody knows."""

    def more_metrics(self, question: GridQuestion, briers: list[BrierSums]) -> Iterable[MetricSums]:
        return ()

    def artifacts(self, answer: GridAnswer) -> tuple[str, ...]:
        return (answer.forecast,)

    def validate(self, task: Task, submission: Submission[GridAnswer]) -> None:
        forecast = submission.product(submission.answer.forecast, ProbabilityGrid)
        if forecast.question != task.asked(GridQuestion):
            raise InvalidAnswer("the forecast was made for another task")
        if forecast.gaps:
            raise InvalidAnswer(f"the forecast has no probability at {forecast.gaps} cells")

    def score(self, task: Task, submission: Submission[GridAnswer] | None, setting: Setting) -> Score:
        question = task.asked(GridQuestion)
        forecast = submission.product(submission.answer.forecast, ProbabilityGrid) if submission else None
        window = 2 * round(setting.protocol.nowcast.fss_window_km / question.grid.cell_km[0] / 2) + 1
        briers: list[BrierSums] = []
        metrics: list[MetricSums] = []
        floor_error = 0.0
        outcomes = self.observed(question, setting.truth)
        for index, (asked, outcome) in enumerate(zip(question.events, outcomes, strict=True)):
            probability = forecast.probability(index) if forecast else np.full(outcome.shape, asked.floor)
            warned = (probability >= WARNED).astype(np.float32)
            briers.append(brier := brier_sums(probability, outcome))
            events = sum(brier.bin_events)
            floor_error += events * (1 - asked.floor) ** 2 + (brier.count - events) * asked.floor**2
            labels = event_labels(question, asked)
            metrics += [
                MetricSums.of("brier", brier.as_dict(), **labels),
                MetricSums.of(
                    "contingency", contingency_sums(warned, outcome, threshold=1).as_dict(), **labels
                ),
                MetricSums.of(
                    "fss", fss_sums(warned, outcome, threshold=1, window=window).as_dict(), **labels
                ),
            ]
        cells = sum(brier.count for brier in briers) or 1
        error = sum(brier.squared_error for brier in briers) if forecast else floor_error
        metrics += self.more_metrics(question, briers)
        return Score(utility=-error / cells, floor=-floor_error / cells, oracle=0.0, metrics=tuple(metrics))

    def worst(self, task: Task, floor: Score, setting: Setting) -> float:
        return -1.0


def event_labels(question: GridQuestion, asked: AskedEvent) -> dict[str, str | float]:
    """A window goes by its end."""
    return {
        "event": asked.kind,
        "variable": question.variable,
        "threshold": asked.threshold,
        "lead_minutes": asked.end_minutes,
    }
