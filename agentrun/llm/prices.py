"""List prices, from the table that ships inside genai-prices. Nothing is looked up over the network."""

_TOKENS = 1000
"""Few enough to fall in a model's lowest tier."""


def listed_prices(provider: str, name: str) -> dict[str, float]:
    """As settings, in dollars a million tokens. Empty for a model that the table lacks."""
    from genai_prices import Usage, calc_price

    try:
        plain = calc_price(Usage(input_tokens=_TOKENS, output_tokens=_TOKENS), name, provider_id=provider)
        cached = calc_price(
            Usage(input_tokens=_TOKENS, cache_read_tokens=_TOKENS), name, provider_id=provider
        )
    except LookupError:
        return {}
    found = {
        "input_price": plain.input_price,
        "output_price": plain.output_price,
        "cached_price": cached.input_price,
    }
    return {setting: float(price * 10**6 / _TOKENS) for setting, price in found.items()}
