"""Checks the wiring to the model that WRB_LLM_* names. It says nothing about skill."""

from typing import Literal

from pydantic import BaseModel

from agentrun.llm import configured, connect
from bench.measure import Unavailable


class Choice(BaseModel):
    source: Literal["radar", "stations"]


def main() -> None:
    if not configured():
        raise Unavailable("no language model is configured")
    model, question = connect(), "Which shows where it is raining now: radar or stations?"
    print("text:", model.chat(question).text)
    print("form:", model.fill(Choice, question))
    tool = {"name": "fetch", "description": "Fetches a source.", "schema": Choice.model_json_schema()}
    print("tool:", model.chat("Fetch the radar.", tools=[tool]).calls)
    print(model.usage.snapshots, model.usage.input_tokens, "tokens in,", model.usage.output_tokens, "out")
