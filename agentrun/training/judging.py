"""Moved to `agentrun.judge.judging`."""

from agentrun.judge.judging import PROMPTS, Extracted, Extraction, Rating, judge_run, model_labels

__all__ = ["PROMPTS", "Extracted", "Extraction", "Rating", "judge_run", "model_labels"]
