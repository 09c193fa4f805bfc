"""Filters that every template has without {% load %}."""

from django import template

from wrb_web.formatting import number, utc

register = template.Library()
register.filter(number)
register.filter(utc)
