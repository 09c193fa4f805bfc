from django import template

from benchmark.suites.cache import is_built
from wrb_web.accounts.models import User

register = template.Library()


@register.inclusion_tag("viewer/suite_offer.html", takes_context=True)
def offer_real_weather(context: template.RequestContext, user: User) -> dict[str, object]:
    """One button for an admin, until real-1 is built."""
    return {
        "shown": user.is_authenticated and user.is_admin and not is_built("real-1"),
        "csrf_token": context.get("csrf_token"),
    }
