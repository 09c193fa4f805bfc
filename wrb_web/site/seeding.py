"""The demo, gathered from the `ORDER` and `seed(admin)` of each app's demo.py."""

from collections.abc import Callable
from importlib import import_module

from django.conf import settings

from wrb_web.accounts.models import User
from wrb_web.discovery import apps_with
from wrb_web.jobs.services import in_background
from wrb_web.launcher.locks import exclusive
from wrb_web.site.models import SeededApp


def unseeded_apps() -> list[str]:
    """Imports no demo, so a later start does not pay for them."""
    seeded = set(SeededApp.objects.values_list("app", flat=True))
    return [app for app in apps_with("demo") if app not in seeded]


def seed_demo(admin: User, say: Callable[[str], None]) -> list[str]:
    """Stops at the first failure, since later parts build on earlier ones. The next call resumes there."""
    with exclusive(settings.WRB_HOME / "demo.lock"), in_background():
        demos = {app: import_module(f"{app}.demo") for app in unseeded_apps()}
        apps = sorted(demos, key=lambda app: demos[app].ORDER)
        for number, app in enumerate(apps, 1):
            say(f"Adding the simulated demo, part {number} of {len(apps)}: {app.rpartition('.')[2]}")
            demos[app].seed(admin)
            SeededApp.objects.get_or_create(app=app)
    return apps
