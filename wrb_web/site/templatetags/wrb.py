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
