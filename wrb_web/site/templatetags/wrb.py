"""Filters that every template has without {% load %}."""

from django import template

from wrb_web.formatting import number, utc

register = template.Library()
register.filter(number)
register.filter(utc)


@register.filter
def plain(text: object) -> str:
    """A text of the protocol's without its stamps, codes and ids."""
    from benchmark.presentation import words

    return words.plain(str(text))


@register.filter
def contract_title(name: str) -> str:
    from benchmark.tracks.registry import contracts

    return contracts()[name].title if name in contracts() else name


@register.filter
def in_words(value: object) -> str:
    """A JSON value with no brackets or quotes."""
    if isinstance(value, dict):
        return "; ".join(f"{plain(key)}: {in_words(part)}" for key, part in value.items())
    if isinstance(value, list):
        return ", ".join(map(in_words, value))
    return (
        {True: "yes", False: "no"}[value]
        if isinstance(value, bool)
        else plain("none" if value is None else value)
    )
