"""What a language model's run will take, said before it starts."""

from agentrun.llm import Settings

_INPUT_TOKENS_A_TASK = {1: 125_000, 2: 45_000}
"""By protocol: the bytes of the benchmark agent_view's ten-turn episode, at 3.5 a token."""
_OUTPUT_TOKENS_A_TASK = 5_000


def describe_estimate(settings: Settings, tasks: int, protocol: int) -> str:
    read, written = tasks * _INPUT_TOKENS_A_TASK[protocol], tasks * _OUTPUT_TOKENS_A_TASK
    dollars = settings.dollars(read, written)
    price = (
        f"${dollars:,.2f} before caching"
        if dollars
        else "an unknown price (set WRB_LLM_INPUT_PRICE and WRB_LLM_OUTPUT_PRICE)"
    )
    return (
        f"{settings.model}: {tasks:,} tasks of ten turns would take about {read:,} tokens in and {written:,} out, "
        f"at {price}. --limit plays fewer."
    )
